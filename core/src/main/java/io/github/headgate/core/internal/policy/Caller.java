package io.github.headgate.core.internal.policy;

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

    /** What its consumer has of its own; null if nothing. */
    default @Nullable ConsumerSettings consumerSettings() {
        return null;
    }

    /** What its group has of its own, or with no group its consumer; null if nothing. */
    default @Nullable ConsumerSettings groupSettings() {
        return consumerSettings();
    }

    default @Nullable Boost boost() {
        return null;
    }
}
