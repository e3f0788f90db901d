package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What one run achieved in its scored time, and how the whole run went. */
public final class Score {

    public static final int SLICES = 120;

    private final Scenario scenario;
    private final long start;
    private final long end;
    private final long[] callers;
    private final long[] served;
    private final Histogram latencies = new Histogram();
    private final Histogram refusalMillis = new Histogram();
    private final double[] servedInSlice = new double[SLICES];
    private final double[] settings = new double[SLICES];
    private long answeredInTime;
    private long failures;

    Score(Scenario scenario) {
        this.scenario = scenario;
        start = Clock.nanos(scenario.skip());
        end = Clock.nanos(scenario.seconds());
        callers = new long[scenario.streams().size()];
        served = new long[callers.length];
    }

    void born(Caller caller, Limiter limiter) {
        int slice = sliceAt(caller.born());
        if (settings[slice] == 0) {
            settings[slice] = limiter.setting();
        }
        callers[caller.stream()] += caller.born() >= start ? 1 : 0;
    }

    void served(Caller caller) {
        served[caller.stream()] += caller.born() >= start ? 1 : 0;
    }

    void refused(long waitedNanos, long now) {
        if (now >= start) {
            refusalMillis.add((double) waitedNanos / 1e6);
        }
    }

    /** The latency includes any wait at the gateway, and is a multiple of the mean work. */
    void answered(boolean success, boolean inTime, double latency, long now) {
        if (now > end) {
            return;
        }
        servedInSlice[sliceAt(now)] += inTime ? 1 : 0;
        if (now >= start) {
            answeredInTime += inTime ? 1 : 0;
            failures += success ? 0 : 1;
            if (success) {
                latencies.add(latency);
            }
        }
    }

    /** The percentage of the scored streams' callers that were served in time. */
    public double served() {
        return served(IntStream.range(0, callers.length)
                .filter(stream -> scenario.streams().get(stream).scored())
                .toArray());
    }

    /** The same for the streams with these indexes. It is 100 if they had no caller. */
    public double served(int... streams) {
        long all = IntStream.of(streams).mapToLong(stream -> callers[stream]).sum();
        long good = IntStream.of(streams).mapToLong(stream -> served[stream]).sum();
        return all == 0 ? 100 : 100.0 * (double) good / (double) all;
    }

    /** Successes that came within their deadline and within the scored time, in percent of the most possible. */
    public double goodput(PhasedScenario phased) {
        return 100 * (double) answeredInTime / phased.possible(scenario.skip(), scenario.seconds());
    }

    /** The 99th percentile latency of successes, waiting included, over the mean work. */
    public double tail() {
        return latencies.quantile(0.99);
    }

    /** Calls that the upstream failed or left unanswered, in percent of those let through. */
    public double failed() {
        return 100.0 * (double) failures / (double) Math.max(1, failures + latencies.count());
    }

    public long refusals() {
        return refusalMillis.count();
    }

    public double medianRefusalMillis() {
        return refusalMillis.quantile(0.5);
    }

    /** Successes a second. */
    public double[] goodputOverTime() {
        return DoubleStream.of(servedInSlice)
                .map(count -> count * SLICES / scenario.seconds())
                .toArray();
    }

    public double[] settingOverTime() {
        return settings.clone();
    }

    private int sliceAt(long now) {
        return (int) Math.min(SLICES - 1, (double) now / (double) end * SLICES);
    }
}
