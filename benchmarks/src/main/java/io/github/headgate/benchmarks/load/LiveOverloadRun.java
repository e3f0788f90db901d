package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Plot;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.benchmarks.upstream.WorkerPoolUpstream;
import io.github.headgate.testing.Nginx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** Half an upstream's capacity for a while, then five times it, through a real gateway. */
final class LiveOverloadRun {
    private static final int WORKERS = 20;
    private static final int CAPACITY = 200;
    private static final int CALM_SECONDS = 10;
    private static final int SURGE_SECONDS = 60;
    private static final double DEADLINE_SECONDS = 1;

    private LiveOverloadRun() {}

    static String run() {
        Table table = new Table(List.of("Limiter", "Goodput, % of capacity", "p99 of successes, ms"));
        List<Plot.Line> lines = new ArrayList<>();
        for (String algorithm : List.of("capacity", "aimd", "none")) {
            List<OpenLoopClient.Shot> successes = surge(algorithm).stream()
                    .filter(shot -> shot.status() == 200)
                    .toList();
            double[] goodput = new double[SURGE_SECONDS];
            successes.stream()
                    .filter(shot -> shot.latency() <= DEADLINE_SECONDS)
                    .forEach(shot -> goodput[(int) shot.at()] += 100.0 / CAPACITY);
            double tail = successes.stream()
                    .mapToDouble(OpenLoopClient.Shot::latency)
                    .sorted()
                    .skip(successes.size() * 99L / 100)
                    .findFirst()
                    .orElse(Double.NaN);
            table.add(List.of(algorithm, DoubleStream.of(goodput).average().orElseThrow(), Math.round(tail * 1e3)));
            lines.add(new Plot.Line(algorithm, Plot.COLOURS.get(lines.size()), goodput));
        }
        try {
            Files.writeString(
                    LoadCommand.OUTPUT.resolve("overload-live.svg"),
                    new Plot("seconds at five times capacity", SURGE_SECONDS)
                            .chart("Goodput, % of capacity", 120, lines)
                            .svg());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return table.toString();
    }

    private static List<OpenLoopClient.Shot> surge(String algorithm) {
        String policy = algorithm.equals("none")
                ? ""
                : "headgate: {routes.api.policies: [p], policies.p.concurrency.algorithm: " + algorithm + "}";
        try (Nginx nginx = Nginx.start();
                WorkerPoolUpstream upstream = new WorkerPoolUpstream(WORKERS);
                GatewayProcess gateway = GatewayProcess.start(GatewayProcess.routes(
                                GatewayProcess.route("api", upstream.uri()),
                                GatewayProcess.route("warm-up", nginx.uri()))
                        + "spring.cloud.gateway.server.webflux.httpclient.response-timeout: 2s\n" + policy)) {
            Wrk.naming("''").run(gateway.url("/warm-up"), Duration.ofSeconds(10));
            OpenLoopClient.run(List.of(gateway.url("/warm-up")), "", 5.0 * CAPACITY, 5);
            List<String> url = List.of(gateway.url("/api?ms=" + 1000 * WORKERS / CAPACITY));
            OpenLoopClient.run(url, "", 0.5 * CAPACITY, CALM_SECONDS);
            return OpenLoopClient.run(url, "", 5.0 * CAPACITY, SURGE_SECONDS);
        }
    }
}
