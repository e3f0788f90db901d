package io.github.headgate.core.rate;

import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.policy.ManualTicker;

/** No shared store, as by default. */
public record LocalStore(ManualTicker ticker) implements StoreUnderTest {

    public LocalStore() {
        this(new ManualTicker());
    }

    @Override
    public SharedStore store() {
        return null;
    }
}
