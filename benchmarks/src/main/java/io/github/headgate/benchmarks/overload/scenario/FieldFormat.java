package io.github.headgate.benchmarks.overload.scenario;

import io.github.headgate.core.internal.policy.Priority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads scenarios in the format of field.txt: a line starts a scenario, and indented lines are its streams. */
public final class FieldFormat {

    private static final double DEADLINE = 2;
    private static final double TIMEOUT = 5;
    private static final double SIGMA = 0.5;

    private final Path traces;
    private final List<Scenario> scenarios = new ArrayList<>();
    private List<RequestStream> streams = new ArrayList<>();
    private double deadline;
    private double timeout;

    private FieldFormat(Path traces) {
        this.traces = traces;
    }

    public static List<Scenario> read(Path file, Path traces) {
        return parse(file.toString(), lines(file), traces);
    }

    /** {@code source} names the lines in messages. */
    public static List<Scenario> parse(String source, List<String> lines, Path traces) {
        FieldFormat format = new FieldFormat(traces);
        forEachLine(source, lines, format::add);
        Settings.require(!format.scenarios.isEmpty(), source + " holds no scenario");
        for (Scenario scenario : format.scenarios) {
            Settings.require(
                    scenario.streams().stream().anyMatch(RequestStream::scored),
                    source + ": scenario " + scenario.name() + " has no scored stream");
        }
        return format.scenarios;
    }

    private void add(String line) {
        Settings settings = new Settings(line);
        if (Character.isWhitespace(line.charAt(0))) {
            Settings.require(!scenarios.isEmpty(), "a stream must come under a scenario");
            streams.add(stream(settings));
        } else {
            streams = new ArrayList<>();
            scenarios.add(scenario(settings));
        }
        settings.requireAllRead();
    }

    private Scenario scenario(Settings settings) {
        double seconds = settings.positive("seconds", 0);
        double skip = settings.number("skip", 0);
        Settings.require(skip < seconds, "skip must leave some time to score");
        deadline = settings.positive("deadline", DEADLINE);
        timeout = settings.positive("timeout", TIMEOUT);
        double pauseEvery = settings.number("pause-every", 0);
        double pause = settings.number("pause", 0);
        Settings.require(pause == 0 || pause < pauseEvery, "pause must be shorter than pause-every");
        double downTo = settings.number("down-to", settings.has("down-from") ? Double.POSITIVE_INFINITY : 0);
        UpstreamModel upstream = new UpstreamModel(
                settings.schedule("workers"),
                settings.whole("threads", 0),
                Integer.MAX_VALUE,
                settings.number("thrash", 0),
                settings.number("batching", 0),
                pauseEvery,
                pause,
                settings.number("down-from", 0),
                downTo,
                false);
        boolean leave = settings.flag("leave", false);
        int tries = settings.whole("tries", 1);
        return new Scenario(
                settings.name(), seconds, skip, upstream, leave, tries, Collections.unmodifiableList(streams));
    }

    private RequestStream stream(Settings settings) {
        Settings.require(
                Stream.of("rate", "every", "trace").filter(settings::has).count() == 1,
                "a stream needs one of rate, every and trace");
        String trace = settings.text("trace");
        Arrivals arrivals = trace != null
                ? trace(traces.resolve(trace))
                : settings.has("rate")
                        ? new Arrivals.Poisson(settings.schedule("rate"))
                        : new Arrivals.Periodic(settings.positive("every", 0));
        Schedule work = trace != null && !settings.has("work") ? Schedule.constant(1) : settings.schedule("work");
        Schedule errors = settings.has("errors") ? settings.schedule("errors") : Schedule.constant(0);
        Settings.require(errors.most() <= 1, "errors must be from 0 to 1");
        double sigma = settings.number("sigma", SIGMA);
        return new RequestStream(
                Objects.requireNonNullElse(settings.text("endpoint"), settings.name()),
                settings.text("client"),
                Priority.NORMAL,
                arrivals,
                settings.whole("batch", 1),
                settings.number("within", 0),
                work,
                random -> Shape.lognormal(random, sigma),
                settings.flag("idle", false),
                errors,
                settings.positive("deadline", deadline),
                settings.positive("timeout", timeout),
                settings.flag("scored", true));
    }

    private static Arrivals trace(Path file) {
        Settings.require(Files.isRegularFile(file), "there is no trace " + file + "; name its folder with --traces");
        List<Arrivals.Trace.Entry> entries = new ArrayList<>();
        forEachLine(file.toString(), lines(file), line -> {
            String[] pair = line.strip().split("[\\s,]+", -1);
            Settings.require(pair.length == 2, "a line of a trace is an arrival and its work");
            entries.add(new Arrivals.Trace.Entry(Settings.parse("arrival", pair[0]), Settings.parse("work", pair[1])));
        });
        entries.sort(Comparator.comparingDouble(Arrivals.Trace.Entry::arrival));
        return new Arrivals.Trace(entries);
    }

    private static List<String> lines(Path file) {
        Settings.require(Files.isRegularFile(file), file + " is not a file");
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + " cannot be read as text: " + e, e);
        }
    }

    private static void forEachLine(String source, List<String> lines, Consumer<String> reader) {
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            try {
                if (!line.isBlank() && !line.strip().startsWith("#")) {
                    reader.accept(line);
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(source + ":" + (i + 1) + ": " + e.getMessage(), e);
            }
        }
    }
}
