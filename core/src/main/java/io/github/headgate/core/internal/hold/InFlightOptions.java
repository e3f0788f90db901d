package io.github.headgate.core.internal.hold;

import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import java.time.Duration;
import java.util.List;

/** One item of a policy's {@code in-flight}. */
public record InFlightOptions(List<Selector> selectors, long limit, Duration maxWait, Store store) {}
