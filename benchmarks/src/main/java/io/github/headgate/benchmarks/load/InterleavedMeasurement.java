package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Compares routes in many short slices, shuffled, so that the machine's drift falls on all alike. */
final class InterleavedMeasurement {
    /** A route whose requests are all admitted, or nearly all refused. */
    record Subject(String label, GatewayProcess gateway, String route, Wrk clients, boolean refusing) {}

    private record Slice(double perSecond, double cpuMicros) {}

    private static final int RESAMPLES = 2000;

    private final int rounds;
    private final Duration slice;
    private final Map<Subject, List<Slice>> slices = new LinkedHashMap<>();

    InterleavedMeasurement(List<Subject> subjects) {
        this(subjects, 80, Duration.ofMillis(250));
    }

    /** The system properties {@code rounds} and {@code slice} override. Half as many rounds again go first, to warm up. */
    InterleavedMeasurement(List<Subject> subjects, int usualRounds, Duration usualSlice) {
        this.rounds = Integer.getInteger("rounds", usualRounds);
        this.slice = LoadCommand.duration("slice", usualSlice);
        subjects.forEach(subject -> slices.put(subject, new ArrayList<>()));
        List<Subject> order = new ArrayList<>(subjects);
        Random random = new Random(1);
        for (int round = -rounds / 2; round < rounds; round++) {
            Collections.shuffle(order, random);
            for (Subject subject : order) {
                Slice taken = take(subject, round >= 0);
                if (round >= 0) {
                    of(subject).add(taken);
                }
            }
        }
    }

    private Slice take(Subject subject, boolean counts) {
        Duration before = cpuOf(subject);
        Wrk.Result result = subject.clients().run(subject.gateway().url("/" + subject.route()), slice);
        // A slice ends by cutting its connections, which now and then fails a request of the next.
        long unexpected =
                result.faults() + (subject.refusing() ? result.requests() - result.refusals() : result.refusals());
        if (counts && unexpected > result.requests() / 100) {
            throw new IllegalStateException(subject.label() + " gave " + result);
        }
        // A refusal is cheap, and would flatter a limiter that ought to admit.
        double requests = (double) (subject.refusing() ? result.refusals() : result.requests() - result.refusals());
        return new Slice(
                requests / result.seconds(), cpuOf(subject).minus(before).toNanos() / 1e3 / requests);
    }

    private static Duration cpuOf(Subject subject) {
        return subject.gateway().process().info().totalCpuDuration().orElseThrow();
    }

    private List<Slice> of(Subject subject) {
        return Objects.requireNonNull(slices.get(subject));
    }

    String table(Subject base, List<Subject> subjects) {
        Table table = new Table(
                List.of("Route", "Requests a second", "Throughput ratio", "Gateway CPU, µs a request", "CPU ratio"));
        for (Subject subject : subjects) {
            table.add(List.of(
                    subject.label(),
                    Math.round(median(of(subject).stream().mapToDouble(Slice::perSecond))),
                    ratio(subject, base, Slice::perSecond),
                    median(of(subject).stream().mapToDouble(Slice::cpuMicros)),
                    ratio(subject, base, Slice::cpuMicros)));
        }
        return "Medians of " + rounds + " rounds, and ratios to \"" + base.label() + "\":\n\n" + table + "\n";
    }

    /** The median of each round's ratio, with a 95% interval from drawing whole rounds again. */
    private String ratio(Subject subject, Subject base, ToDoubleFunction<Slice> figure) {
        if (subject.equals(base)) {
            return "1";
        }
        double[] ratios = IntStream.range(0, rounds)
                .mapToDouble(round ->
                        figure.applyAsDouble(of(subject).get(round)) / figure.applyAsDouble(of(base).get(round)))
                .toArray();
        Random random = new Random(2);
        double[] drawn = DoubleStream.generate(
                        () -> median(random.ints(rounds, 0, rounds).mapToDouble(round -> ratios[round])))
                .limit(RESAMPLES)
                .sorted()
                .toArray();
        return String.format(
                Locale.ROOT,
                "%.2f (%.2f to %.2f)",
                median(DoubleStream.of(ratios)),
                drawn[RESAMPLES / 40],
                drawn[RESAMPLES - RESAMPLES / 40]);
    }

    private static double median(DoubleStream figures) {
        double[] sorted = figures.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
