package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.signal.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of a scenario file.
 *
 * @param queue places in the upstream's queue; -1 for no bound, or {@link #SHARING}
 * @param errors the share of served requests that fail whatever the load
 * @param skipSeconds left out of the score at the start
 */
record Scenario(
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

    static final String HEADER = "name\tshape\tqueue\terrors\tdeadline_ms\ttimeout_ms\tskip_s\tphases";

    Scenario {
        phases = List.copyOf(phases);
        if (!(errors >= 0 && errors < 1 && deadlineMs > 0 && timeoutMs > 0)) {
            throw new IllegalArgumentException("errors must be from 0 to under 1, and the times above 0");
        }
        if (!(skipSeconds >= 0
                && skipSeconds < phases.stream().mapToDouble(Phase::seconds).sum())) {
            throw new IllegalArgumentException("skip_s must leave some time to score");
        }
    }

    static List<Scenario> read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(file + " is not a file");
        }
        return Files.readAllLines(file).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#") && !line.startsWith("name\t"))
                .map(Scenario::parse)
                .toList();
    }

    static Scenario parse(String line) {
        String[] cells = line.strip().split("\\s+", -1);
        try {
            if (cells.length < 8) {
                throw new IllegalArgumentException("the columns are " + HEADER.replace('\t', ' '));
            }
            return new Scenario(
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

    String format() {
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

    String formatPhases() {
        return phases.stream().map(Phase::format).collect(Collectors.joining(" "));
    }

    double seconds() {
        return phases.stream().mapToDouble(Phase::seconds).sum();
    }

    double peakArrivals() {
        return phases.stream().mapToDouble(Phase::arrivals).max().orElseThrow();
    }

    /** The most successes that the upstream could give between two times. */
    double possible(double from, double to) {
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
