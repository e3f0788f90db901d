package io.github.headgate.benchmarks.load;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.springframework.boot.convert.DurationStyle;

/** Runs one load run by name, prints its report, and keeps it under {@code target/load}. */
public final class LoadCommand {
    static final Path OUTPUT = Path.of("target", "load");

    private LoadCommand() {}

    public static void main(String[] args) throws IOException {
        Map<String, Supplier<String>> runs = new TreeMap<>(Map.of(
                "compare",
                ThroughputComparison::run,
                "scale",
                ManyPoliciesRun::run,
                "flood",
                KeyFloodRun::run,
                "overload",
                LiveOverloadRun::run,
                "production",
                () -> ProductionTrafficRun.run(List.of(args).subList(1, args.length)),
                "plans",
                PlansRun::run,
                "fleet",
                FleetQuotaRun::run,
                "outage",
                RedisOutageRun::run,
                "redis-memory",
                RedisMemoryRun::run,
                "round-trips",
                RedisRoundTripsRun::run));
        runs.put("cold-directory", PlansRun::runWithColdDirectory);
        runs.put("usage-file", PlansRun::runWithLargeFiles);
        runs.put("usage", UsageReadingRun::run);
        runs.put("prices", UsageReadingRun::runWithPriceFile);
        runs.put("limits", () -> HeapLimitsRun.run(List.of(args).subList(1, args.length)));
        runs.put("service", () -> ServiceOverloadRun.run(List.of(args).subList(1, args.length)));
        runs.put("service-cost", ServletCostRun::runInService);
        runs.put("mvc-cost", ServletCostRun::runInGateway);
        runs.put("restart", RestartRun::run);
        runs.put("bans", BansRun::run);
        runs.put("cost", () -> WholeProcessRun.run(List.of(args).subList(1, args.length)));
        Supplier<String> run = args.length >= 1 ? runs.get(args[0]) : null;
        if (run == null) {
            System.err.println("Give one of " + runs.keySet());
            System.exit(2);
            return;
        }
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        Files.createDirectories(OUTPUT);
        String report = run.get();
        Files.writeString(OUTPUT.resolve(args[0] + ".md"), report);
        System.out.println(report);
    }

    /** A system property such as {@code 500ms} or {@code 30s}. */
    static Duration duration(String property, Duration otherwise) {
        String text = System.getProperty(property);
        return text == null ? otherwise : DurationStyle.SIMPLE.parse(text, ChronoUnit.SECONDS);
    }
}
