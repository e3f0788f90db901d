package io.github.headgate.benchmarks.overload.scenario;

import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.signal.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of call in phases of smooth load: one line of a {@code .tsv} scenario file.
 *
 * @param queue places in the upstream's queue; -1 for no bound, or {@link #SHARING}
 * @param errors the share of served requests that fail whatever the load
 * @param skipSeconds left out of the score at the start
 */
public record PhasedScenario(
        String name,
        Shape shape,
        int queue,
        double errors,
        double deadlineMs,
        double timeoutMs,
        double skipSeconds,
        List<Phase> phases) {

    /** No queue: all requests run at once and share the workers. */
    static final int SHARING = -2;

    public static final String HEADER = "name\tshape\tqueue\terrors\tdeadline_ms\ttimeout_ms\tskip_s\tphases";

    public PhasedScenario {
        phases = List.copyOf(phases);
        if (!(errors >= 0 && errors < 1 && deadlineMs > 0 && timeoutMs > 0)) {
            throw new IllegalArgumentException("errors must be from 0 to under 1, and the times above 0");
        }
        if (!(skipSeconds >= 0
                && skipSeconds < phases.stream().mapToDouble(Phase::seconds).sum())) {
            throw new IllegalArgumentException("skip_s must leave some time to score");
        }
    }

    public static List<PhasedScenario> read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(file + " is not a file");
        }
        return Files.readAllLines(file).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#") && !line.startsWith("name\t"))
                .map(PhasedScenario::parse)
                .toList();
    }

    public static PhasedScenario parse(String line) {
        String[] cells = line.strip().split("\\s+", -1);
        try {
            if (cells.length < 8) {
                throw new IllegalArgumentException("the columns are " + HEADER.replace('\t', ' '));
            }
            return new PhasedScenario(
                    cells[0],
                    Shape.valueOf(cells[1].toUpperCase(Locale.ROOT)),
                    Integer.parseInt(cells[2]),
                    Double.parseDouble(cells[3]),
                    Double.parseDouble(cells[4]),
                    Double.parseDouble(cells[5]),
                    Double.parseDouble(cells[6]),
                    Stream.of(cells).skip(7).map(Phase::parse).toList());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("scenario " + cells[0] + ": " + e.getMessage(), e);
        }
    }

    public String format() {
        return String.join(
                "\t",
                name,
                shape.label(),
                Integer.toString(queue),
                Figures.rounded(errors),
                Figures.rounded(deadlineMs),
                Figures.rounded(timeoutMs),
                Figures.rounded(skipSeconds),
                formatPhases());
    }

    public String formatPhases() {
        return phases.stream().map(Phase::format).collect(Collectors.joining(" "));
    }

    public double seconds() {
        return phases.stream().mapToDouble(Phase::seconds).sum();
    }

    /** The same in the simulator's general terms. */
    public Scenario toScenario() {
        return toScenario(List.of(stream("api", 1, Priority.NORMAL, null)));
    }

    public Scenario toScenario(List<RequestStream> streams) {
        int threads = queue == SHARING ? Integer.MAX_VALUE : 0;
        int places = queue < 0 ? Integer.MAX_VALUE : queue;
        UpstreamModel upstream = new UpstreamModel(schedule(Phase::workers), threads, places, 0, 0, 0, 0, 0, 0, true);
        return new Scenario(name, seconds(), skipSeconds, upstream, false, 1, streams);
    }

    /** A stream that sends this share of the arrivals. */
    public RequestStream stream(String endpoint, double share, Priority priority, @Nullable String client) {
        return new RequestStream(
                endpoint,
                client,
                priority,
                new Arrivals.Poisson(schedule(phase -> share * phase.arrivals())),
                1,
                0,
                schedule(phase -> phase.serviceMs() / 1000),
                shape::draw,
                false,
                Schedule.constant(errors),
                deadlineMs / 1000,
                timeoutMs / 1000,
                true);
    }

    public Schedule schedule(ToDoubleFunction<Phase> value) {
        List<Schedule.Step> steps = new ArrayList<>();
        double start = 0;
        for (Phase phase : phases) {
            steps.add(new Schedule.Step(start, value.applyAsDouble(phase)));
            start += phase.seconds();
        }
        return new Schedule(steps);
    }

    /** The most successes that the upstream could give between two times. */
    public double possible(double from, double to) {
        double total = 0;
        double start = 0;
        for (Phase phase : phases) {
            double overlap = Math.min(to, start + phase.seconds()) - Math.max(from, start);
            total += Math.max(0, overlap) * Math.min(phase.arrivals(), phase.capacity());
            start += phase.seconds();
        }
        return total * (1 - errors);
    }
}
