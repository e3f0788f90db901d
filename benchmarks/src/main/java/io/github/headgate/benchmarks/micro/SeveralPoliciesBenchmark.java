package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Policies of two windows each, on the traffic of {@link OneRuleBenchmark}. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class SeveralPoliciesBenchmark {

    @Param({"1", "3"})
    public int policies;

    @Param("100000")
    public int keys;

    @Param({"true", "false"})
    public boolean admitting;

    private KeyedLimiter limiter;
    private ClientAddresses traffic;

    @Setup
    public void fill() {
        long daily = admitting ? OneRuleBenchmark.REQUESTS_PER_DAY / keys : 1;
        limiter = new HeadgateLimiter(
                policies, new Window(daily, Duration.ofDays(1)), new Window(5 * daily, Duration.ofDays(7)));
        traffic = new ClientAddresses(keys);
        traffic.introduceTo(limiter);
    }

    @Benchmark
    public Object check(RequestCursor cursor) {
        return limiter.check(traffic.next(cursor));
    }

    @TearDown
    public void verify() {
        traffic.verify(limiter, admitting);
    }
}
