package io.github.headgate.benchmarks.overload;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** What one run achieved in its scored time, and how the whole run went. */
final class Score {

    static final int SLICES = 120;

    /** Latencies are counted in bins 1% wide, from a thousandth of the service time upward. */
    private static final double BIN = Math.log(1.01);

    private static final double LEAST = 1e-3;

    private final Scenario scenario;
    private final double sliceSeconds;
    private final long[] latencies = new long[2000];
    private final long[] sent;
    private final long[] served;
    private final double[] servedInSlice = new double[SLICES];
    private final double[] settings = new double[SLICES];
    private long answers;
    private long failures;

    Score(Scenario scenario, int sources) {
        this.scenario = scenario;
        this.sliceSeconds = scenario.seconds() / SLICES;
        this.sent = new long[sources];
        this.served = new long[sources];
    }

    void arrived(int source, long now, Gate gate) {
        int slice = sliceAt(now);
        if (settings[slice] == 0) {
            settings[slice] = gate.setting();
        }
        if (isScored(now)) {
            sent[source]++;
        }
    }

    void answered(Call call, boolean success, long now, Phase phase) {
        double millis = (double) (now - call.start) / 1e6;
        boolean good = success && millis <= scenario.deadlineMs();
        servedInSlice[sliceAt(now)] += good ? 1 : 0;
        if (!isScored(now)) {
            return;
        }
        answers++;
        served[call.source] += good ? 1 : 0;
        if (success) {
            int bin = (int) (Math.log(millis / phase.serviceMs() / LEAST) / BIN);
            latencies[Math.max(0, Math.min(latencies.length - 1, bin))]++;
        } else {
            failures++;
        }
    }

    /** Successes within the deadline, in percent of the most possible. */
    double goodput() {
        return 100
                * (double) LongStream.of(served).sum()
                / scenario.possible(scenario.skipSeconds(), scenario.seconds());
    }

    /** The 99th percentile latency of successes, over the mean service time. */
    double tail() {
        long left = (answers - failures) / 100;
        int bin = latencies.length - 1;
        while (bin > 0 && latencies[bin] <= left) {
            left -= latencies[bin--];
        }
        return LEAST * Math.exp((bin + 0.5) * BIN);
    }

    /** Calls that the upstream failed or left unanswered, in percent of those let through. */
    double failed() {
        return 100.0 * (double) failures / (double) Math.max(1, answers);
    }

    /** The percentage of requests that succeeded in time, over the sources from {@code from} to before {@code to}. */
    double succeeded(int from, int to) {
        return 100.0
                * (double) Arrays.stream(served, from, to).sum()
                / (double) Arrays.stream(sent, from, to).sum();
    }

    /** Successes a second. */
    double[] goodputOverTime() {
        return DoubleStream.of(servedInSlice).map(count -> count / sliceSeconds).toArray();
    }

    double[] settingOverTime() {
        return settings.clone();
    }

    private boolean isScored(long now) {
        return (double) now >= scenario.skipSeconds() * 1e9;
    }

    private int sliceAt(long now) {
        return Math.min(SLICES - 1, (int) ((double) now / 1e9 / sliceSeconds));
    }
}
