package io.github.headgate.core.internal.policy;

import java.time.Duration;
import java.util.List;

/** One item of a policy's {@code in-flight}. */
public record InFlightOptions(List<Selector> selectors, long limit, Duration maxWait, Store store)
        implements KeyedLimit {

    public InFlightOptions withStore(Store other) {
        return new InFlightOptions(selectors, limit, maxWait, other);
    }
}
