package io.github.headgate.core.rate;

import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;

/** A store with no keys in it, and the injected time that it goes by, as the contracts and the model tests drive it. */
public interface StoreUnderTest {

    ManualTicker ticker();

    /** Null if every limit is to be local. Its leases must be off. */
    SharedStore store();

    /** Moves the ticker and the store's own clock. */
    default void advance(Duration time) {
        ticker().advance(time);
    }

    /** Sends what has been posted, and returns once every operation so far has heard its answer. */
    default void catchUp() {}
}
