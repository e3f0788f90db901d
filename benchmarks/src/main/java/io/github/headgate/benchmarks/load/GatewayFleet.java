package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/** Three gateways that share one quota of 50 a second, with a burst of 50. */
record GatewayFleet(List<GatewayProcess> gateways) implements AutoCloseable {
    static final int RATE = 50;
    static final int BURST = 50;
    private static final int OFFERED = 300;

    /** With {@code skewed}, one gateway's clock is a minute ahead and another's a minute behind. */
    static GatewayFleet start(Nginx upstream, String connection, boolean skewed) {
        String yaml = GatewayProcess.routes(GatewayProcess.route("api", upstream.uri())) + connection
                + "\nheadgate: {global-policies: [p], policies.p.rate-limits: ["
                + LimiterYaml.headgate("redis", RATE, "1s", BURST) + "]}";
        GatewayFleet fleet = new GatewayFleet(Stream.of(0, 60, -60)
                .map(offset -> GatewayProcess.start(yaml, skewed ? withClockOffset(offset) : List.of(), "-Xmx256m"))
                .toList());
        Wrk fresh = Wrk.naming("'warm-up-' .. math.random(200)");
        fleet.gateways.forEach(gateway -> fresh.run(gateway.url("/api"), Duration.ofSeconds(8)));
        fleet.load("warm-up", 10);
        return fleet;
    }

    /** Preloads faketime's library without its launcher, which would stand between this process and the JVM. */
    private static List<String> withClockOffset(int seconds) {
        String library =
                Programs.run(List.of(Programs.need("faketime").toString(), "-f", "+0", "printenv", "LD_PRELOAD"));
        return List.of(
                "env",
                "LD_PRELOAD=" + library,
                "FAKETIME=%+d".formatted(seconds),
                "FAKETIME_DONT_FAKE_MONOTONIC=1",
                "FAKETIME_FORCE_MONOTONIC_FIX=0");
    }

    List<OpenLoopClient.Shot> load(String client, int seconds) {
        return OpenLoopClient.run(
                gateways.stream().map(gateway -> gateway.url("/api")).toList(), client, OFFERED, seconds);
    }

    /** The seconds between the clocks, as their headers tell it. */
    long clockSpread() {
        LongSummaryStatistics resets = gateways.stream()
                .mapToLong(gateway -> gateway.get("/api", "clock")
                        .headers()
                        .firstValueAsLong("X-RateLimit-Reset")
                        .orElseThrow())
                .summaryStatistics();
        return resets.getMax() - resets.getMin();
    }

    boolean reachesRedis() {
        return gateways.stream().allMatch(GatewayProcess::reachesRedis);
    }

    double heapMegabytes() {
        return gateways.stream()
                .mapToDouble(GatewayProcess::heapMegabytes)
                .average()
                .orElseThrow();
    }

    long logLines() {
        return gateways.stream().mapToLong(GatewayProcess::logLines).sum();
    }

    @Override
    public void close() {
        gateways.forEach(GatewayProcess::close);
    }
}
