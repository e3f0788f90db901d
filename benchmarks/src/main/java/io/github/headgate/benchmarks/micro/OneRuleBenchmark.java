package io.github.headgate.benchmarks.micro;

import io.github.headgate.benchmarks.engine.KnownRequest;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One rule of one window, from the key's text to the decision. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class OneRuleBenchmark {

    /** More than a run can spend, and so slow to refill that no key is forgotten. */
    static final long REQUESTS_PER_DAY = 1_000_000_000;

    @Param
    public Contender contender;

    @Param({"1", "100000", "1000000"})
    public int keys;

    @Param({"true", "false"})
    public boolean admitting;

    private KeyedLimiter limiter;
    private ClientAddresses traffic;

    @Setup
    public void fill() {
        limiter = contender.allowing(admitting ? REQUESTS_PER_DAY / keys : 1);
        traffic = new ClientAddresses(keys);
        traffic.introduceTo(limiter);
    }

    @Benchmark
    public Object check(RequestCursor cursor) {
        return limiter.check(traffic.next(cursor));
    }

    /** What a gateway makes before it asks the engine, as it makes the key's text before it asks Bucket4j. */
    @Benchmark
    public Object describe(RequestCursor cursor) {
        return new KnownRequest(traffic.next(cursor), null);
    }

    @TearDown
    public void verify() {
        traffic.verify(limiter, admitting);
    }
}
