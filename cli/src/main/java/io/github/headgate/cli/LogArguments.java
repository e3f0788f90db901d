package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.cli.internal.log.LogReader;
import io.github.headgate.cli.internal.replay.LogNeeds;
import io.github.headgate.internal.binding.ValueParsers;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The logs that {@code replay} and {@code suggest} read, and how. */
final class LogArguments {

    @Parameters(paramLabel = "LOG", arity = "1..*", description = "Access logs, plain or gzipped; - is standard input.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--column",
            paramLabel = "FIELD=NAME",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            description =
                    "The column of JSON, CSV or TSV that holds a field: time, date, address, user, method, path, host, status or header:NAME.")
    private Map<String, String> columns = new LinkedHashMap<>();

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The zone of times that name none, such as Europe/Berlin. Default: UTC.")
    private String zone = "UTC";

    @Option(
            names = "--time-format",
            paramLabel = "PATTERN",
            description = "For unusual times, such as 'dd.MM.yyyy HH:mm:ss'.")
    private @Nullable String timeFormat;

    /** A reader that keeps what this configuration needs. */
    LogReader readerFor(GatewayConfig config, Terminal terminal) {
        ZoneId assumed = checked("--zone", () -> ValueParsers.zoneOf(zone.strip()));
        String pattern = timeFormat;
        DateTimeFormatter format =
                pattern == null ? null : checked("--time-format", () -> LogOptions.timeFormat(pattern));
        LogOptions options = checked(
                "--column",
                () -> new LogOptions(
                        columns,
                        assumed,
                        format,
                        LogNeeds.headers(config.settings()),
                        LogNeeds.query(config.settings())));
        return new LogReader(options, terminal.in(), terminal.err(), terminal.progress());
    }

    private static <T> T checked(String option, Supplier<T> value) {
        try {
            return value.get();
        } catch (IllegalArgumentException | DateTimeException invalid) {
            throw new UnusableInputException(option + ": " + invalid.getMessage());
        }
    }
}
