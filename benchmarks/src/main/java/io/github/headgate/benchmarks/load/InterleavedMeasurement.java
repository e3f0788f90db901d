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
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares routes in many short slices, shuffled, so that the machine's drift falls on all alike. */
final class InterleavedMeasurement {
    /** A route whose requests are all admitted, or nearly all refused. */
    record Subject(String label, GatewayProcess gateway, String route, Wrk clients, boolean refusing) {}

    private record Slice(double requests, double seconds, double cpuSeconds) {}

    private static final int ROUNDS = Integer.getInteger("rounds", 80);
    private static final int RESAMPLES = 2000;

    private final Map<Subject, List<Slice>> slices = new LinkedHashMap<>();

    /** Half as many rounds again go first, to warm up. */
    InterleavedMeasurement(List<Subject> subjects) {
        subjects.forEach(subject -> slices.put(subject, new ArrayList<>()));
        List<Subject> order = new ArrayList<>(subjects);
        Random random = new Random(1);
        for (int round = -ROUNDS / 2; round < ROUNDS; round++) {
            Collections.shuffle(order, random);
            for (Subject subject : order) {
                Slice slice = take(subject, round >= 0);
                if (round >= 0) {
                    of(subject).add(slice);
                }
            }
        }
    }

    private static Slice take(Subject subject, boolean counts) {
        Duration before = cpuOf(subject);
        Wrk.Result result = subject.clients().run(subject.gateway().url("/" + subject.route()), Duration.ofMillis(250));
        // A slice ends by cutting its connections, which now and then fails a request of the next.
        long unexpected =
                result.faults() + (subject.refusing() ? result.requests() - result.refusals() : result.refusals());
        if (counts && unexpected > result.requests() / 100) {
            throw new IllegalStateException(subject.label() + " gave " + result);
        }
        return new Slice(
                (double) result.requests(),
                result.seconds(),
                cpuOf(subject).minus(before).toNanos() / 1e9);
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
        int[] all = IntStream.range(0, ROUNDS).toArray();
        for (Subject subject : subjects) {
            table.add(List.of(
                    subject.label(),
                    Math.round(throughput(of(subject), all)),
                    ratio(subject, base, InterleavedMeasurement::throughput),
                    cpu(of(subject), all) * 1e6,
                    ratio(subject, base, InterleavedMeasurement::cpu)));
        }
        return "Ratios to \"" + base.label() + "\":\n\n" + table + "\n";
    }

    /** With a 95% interval, from drawing whole rounds again. */
    private String ratio(Subject subject, Subject base, ToDoubleBiFunction<List<Slice>, int[]> figure) {
        ToDoubleFunction<int[]> ratio =
                rounds -> figure.applyAsDouble(of(subject), rounds) / figure.applyAsDouble(of(base), rounds);
        Random random = new Random(2);
        double[] drawn = Stream.generate(() -> random.ints(ROUNDS, 0, ROUNDS).toArray())
                .limit(RESAMPLES)
                .mapToDouble(ratio)
                .sorted()
                .toArray();
        return subject.equals(base)
                ? "1"
                : String.format(
                        Locale.ROOT,
                        "%.2f (%.2f to %.2f)",
                        ratio.applyAsDouble(IntStream.range(0, ROUNDS).toArray()),
                        drawn[RESAMPLES / 40],
                        drawn[RESAMPLES - RESAMPLES / 40]);
    }

    private static double throughput(List<Slice> slices, int[] rounds) {
        return sum(slices, rounds, Slice::requests) / sum(slices, rounds, Slice::seconds);
    }

    private static double cpu(List<Slice> slices, int[] rounds) {
        return sum(slices, rounds, Slice::cpuSeconds) / sum(slices, rounds, Slice::requests);
    }

    private static double sum(List<Slice> slices, int[] rounds, ToDoubleFunction<Slice> part) {
        return IntStream.of(rounds).mapToObj(slices::get).mapToDouble(part).sum();
    }
}
