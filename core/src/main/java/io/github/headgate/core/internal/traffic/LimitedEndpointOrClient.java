package io.github.headgate.core.internal.traffic;

import java.util.function.Supplier;

/**
 * An endpoint or a client whose calls are being held back, and why.
 *
 * @param label gives only what operators may see. It may call out, so ask it under no lock
 */
public record LimitedEndpointOrClient(Kind kind, Supplier<String> label, int inFlight, String reason) {

    public enum Kind {
        ENDPOINT,
        CLIENT
    }
}
