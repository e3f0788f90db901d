package io.github.headgate.core.internal.policy;

import java.time.Duration;

/** A quota of {@code requests} in each {@code per}, of which {@code burst} may be used at once. */
public record Window(long requests, Duration per, long burst, Unit unit) {

    /** Bounds {@code requests} and {@code burst}, so that both are exact as doubles. */
    public static final long MAX_REQUESTS = 1_000_000_000_000_000L;

    public static final long MAX_PER_SECOND = 1_000_000_000L;

    /** Bounds {@code per}, and the time an empty bucket takes to fill. */
    public static final Duration MAX_PERIOD = Duration.ofDays(732);

    public Window {
        Require.that(requests >= 1 && requests <= MAX_REQUESTS, "requests must be from 1 to 10^15");
        Require.that(burst >= 1 && burst <= MAX_REQUESTS, "burst must be from 1 to 10^15");
        Require.positive(per, "per");
        Require.that(per.compareTo(MAX_PERIOD) <= 0, "per must be at most 732d");
        Require.that(
                requests <= per.toNanos(),
                "the rate must be at most " + (unit == Unit.MONEY ? "10.00" : "a billion") + " a second");
        Require.that(
                (double) burst / requests * per.toNanos() <= MAX_PERIOD.toNanos(), "the burst must refill within 732d");
    }

    public Window(long requests, Duration per) {
        this(requests, per, requests);
    }

    public Window(long requests, Duration per, long burst) {
        this(requests, per, burst, Unit.COUNT);
    }
}
