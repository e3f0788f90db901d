package io.github.headgate.benchmarks.overload;

import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import java.util.List;

/** A limiter and its name in tables. All run on their defaults, except that Gradient2 may range from 1 to 1,000. */
record Contender(String label, Gate.Factory gate) {

    static final Contender NONE = new Contender("no limiter", ScheduledGate.unlimited());
    static final Contender CAPACITY =
            new Contender("capacity", ConcurrencyGate.of(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY));
    static final Contender AIMD =
            new Contender("aimd", ConcurrencyGate.of(AdaptiveConcurrencyLimitOptions.Algorithm.AIMD));
    static final Contender RATE_CAPACITY =
            new Contender("rate: capacity", RateGate.of(AdaptiveOptions.Algorithm.CAPACITY));
    static final Contender RATE_EWMA = new Contender("rate: ewma", RateGate.of(AdaptiveOptions.Algorithm.EWMA));
    static final Contender GRADIENT2 = new Contender(
            "Gradient2",
            NetflixGate.of(() ->
                    Gradient2Limit.newBuilder().minLimit(1).maxConcurrency(1000).build()));
    static final Contender VEGAS = new Contender("Vegas", NetflixGate.of(VegasLimit::newDefault));
    static final Contender NETFLIX_AIMD = new Contender(
            "Netflix AIMD", NetflixGate.of(() -> AIMDLimit.newBuilder().build()));

    static final List<Contender> WITH_PEERS = List.of(CAPACITY, GRADIENT2, VEGAS, NETFLIX_AIMD);

    static final List<Contender> ALL =
            List.of(CAPACITY, AIMD, RATE_CAPACITY, RATE_EWMA, GRADIENT2, VEGAS, NETFLIX_AIMD, NONE);
}
