package io.github.headgate.core.policy;

import org.jspecify.annotations.Nullable;

/** Who is asking, as far as keys are concerned. Never called under a lock. */
@FunctionalInterface
public interface Caller {

    /** The client's address in its one canonical spelling. */
    String address();

    /** The request's value for a selector, or null to fall back to the address, as {@code ip} always does. */
    default @Nullable String valueOf(Selector selector) {
        return null;
    }
}
