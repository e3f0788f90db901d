package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.benchmarks.upstream.TomcatUpstream;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A Tomcat service at three times its capacity is killed, and starts again in a cold JVM. The gateway has no timeout. */
final class RestartRun {

    private static final int CONNECTIONS = 5;
    private static final int CAPACITY = 100;
    private static final int KILLED_AT = 30;
    private static final int SECONDS = 75;
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Goodput is the mean over so many seconds. */
    private static final int SPAN = 3;

    private RestartRun() {}

    static String run() {
        Table table = new Table(
                List.of("Limiter", "Successes a second before", "90% of that, s after the kill", "In the last 15 s"));
        for (boolean guard : List.of(true, false)) {
            double[] served = successesBySecond(guard);
            double warm = mean(served, KILLED_AT / 2, KILLED_AT);
            String back = IntStream.rangeClosed(KILLED_AT + SPAN, SECONDS)
                    .filter(end -> warm > 0 && mean(served, end - SPAN, end) >= 0.9 * warm)
                    .mapToObj(end -> Integer.toString(end - KILLED_AT))
                    .findFirst()
                    .orElse("never");
            table.add(List.of(guard ? "guard" : "none", warm, back, mean(served, SECONDS - 15, SECONDS)));
        }
        return table.toString();
    }

    private static double mean(double[] served, int from, int to) {
        return DoubleStream.of(served).limit(to).skip(from).average().orElseThrow();
    }

    private static double[] successesBySecond(boolean guard) {
        int port = Ports.free();
        Process first = startService(port);
        CompletableFuture<Process> second = CompletableFuture.completedFuture(first);
        try (Nginx nginx = Nginx.start();
                GatewayProcess gateway = GatewayProcess.start(GatewayProcess.routes(
                                GatewayProcess.route("api", "http://127.0.0.1:" + port),
                                GatewayProcess.route("warm-up", nginx.uri()))
                        + "headgate: {guard: " + guard + ", client.trusted-proxies: private}")) {
            Wrk.naming("''").run(gateway.url("/warm-up"), Duration.ofSeconds(8));
            OpenLoopClient.run(List.of("http://127.0.0.1:" + port + "/?ms=0"), "", 3.0 * CAPACITY, 5);
            second = CompletableFuture.supplyAsync(
                    () -> {
                        first.destroyForcibly().onExit().join();
                        return startService(port);
                    },
                    CompletableFuture.delayedExecutor(KILLED_AT, TimeUnit.SECONDS));
            double[] served = new double[SECONDS];
            OpenLoopClient.run(storm(gateway.url("/api?ms=" + 1000 * CONNECTIONS / CAPACITY))).stream()
                    .filter(shot -> shot.status() == 200 && shot.at() + shot.latency() < SECONDS)
                    .forEach(shot -> served[(int) (shot.at() + shot.latency())]++);
            return served;
        } finally {
            second.join().destroyForcibly();
        }
    }

    private static List<OpenLoopClient.Planned> storm(String url) {
        Random random = new Random(1);
        return DoubleStream.iterate(0, at -> at < SECONDS, at -> at + random.nextExponential() / (3 * CAPACITY))
                .mapToObj(at -> new OpenLoopClient.Planned(
                        at,
                        url,
                        "X-Forwarded-For",
                        "198.18." + random.nextInt(256) + "." + random.nextInt(256),
                        PATIENCE))
                .toList();
    }

    private static Process startService(int port) {
        return Programs.start(
                List.of(
                        GatewayProcess.jdkTool("java"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        TomcatUpstream.class.getName(),
                        Integer.toString(CONNECTIONS),
                        Integer.toString(port)),
                Programs.scratchFile("tomcat.log", ""));
    }
}
