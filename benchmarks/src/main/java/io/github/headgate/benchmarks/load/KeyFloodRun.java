package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.report.Table;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A gateway with a 128 MB heap, flooded with fresh keys; then its endpoints, timed with the key table full. */
final class KeyFloodRun {
    private static final int KEYS = 1_000_000;

    private KeyFloodRun() {}

    static String run() {
        String yaml = GatewayProcess.routes(GatewayProcess.route("api", "no://op"))
                + "headgate: {global-policies: [p, trial], max-keys: 1100000, policies.p.rate-limits: ["
                + LimiterYaml.headgate("local", 3, "1d", 3) + "],\n"
                + "  policies.trial: {dry-run: true, rate-limits: [{selectors: [ip], windows: [{requests: 1, per: 1s}]}]}}";
        try (GatewayProcess gateway = GatewayProcess.start(yaml, List.of(), "-Xmx128m")) {
            IntStream.range(0, 3).forEach(i -> gateway.get("/api", "throttled"));
            Table floods = new Table(
                    List.of("Flood", "Live keys", "Failed requests", "Heap, MB", "The throttled client gets"));
            floods.add(flood(gateway, "4 KB values", "string.rep('x', 4096) .. ", 100_000));
            floods.add(flood(gateway, "short values", "", KEYS));

            Table answers = new Table(List.of("Endpoint", "First answer, ms", "Slowest of the next 20, ms"));
            for (String path : List.of(
                    "/headgate",
                    "/headgate/p",
                    "/headgate/reports/explain?route=api",
                    "/headgate/reports/dry-run",
                    "/headgate/reports/history?policy=p")) {
                answers.add(List.of(
                        path,
                        millisFor(gateway, path),
                        DoubleStream.generate(() -> millisFor(gateway, path))
                                .limit(20)
                                .max()
                                .orElseThrow()));
            }
            return floods + "\n" + answers;
        }
    }

    private static List<Object> flood(GatewayProcess gateway, String label, String padding, int keys) {
        long failed = 0;
        while (gateway.liveKeys() < keys) {
            Wrk.Result result = Wrk.naming(padding + "'" + UUID.randomUUID() + "' .. n")
                    .run(gateway.url("/api"), Duration.ofSeconds(2));
            failed += result.refusals() + result.faults();
        }
        return List.of(
                label,
                gateway.liveKeys(),
                failed,
                gateway.heapMegabytes(),
                gateway.get("/api", "throttled").statusCode());
    }

    private static double millisFor(GatewayProcess gateway, String path) {
        long begun = System.nanoTime();
        int status = gateway.get("/actuator" + path, "").statusCode();
        if (status != 200) {
            throw new IllegalStateException(path + " answered " + status);
        }
        return (System.nanoTime() - begun) / 1e6;
    }
}
