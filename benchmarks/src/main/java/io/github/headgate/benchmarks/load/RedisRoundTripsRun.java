package io.github.headgate.benchmarks.load;

import static io.github.headgate.benchmarks.load.GatewayProcess.route;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.testing.RedisServer;
import java.util.List;

/** How often each limiter calls Redis for one client that sends 2,000 requests a second. Heartbeats count too. */
final class RedisRoundTripsRun {
    private RedisRoundTripsRun() {}

    static String run() {
        Table table = new Table(List.of("Quota a second", "Limiter", "Requests", "Admitted", "Round trips"));
        String uri = "no://op";
        try (RedisServer redis = new RedisServer();
                GatewayProcess gateway = GatewayProcess.start(GatewayProcess.routes(
                                route("built-in-10", uri, LimiterYaml.redisFilter(10)),
                                route("built-in-100000", uri, LimiterYaml.redisFilter(100_000)),
                                route("headgate-10", uri),
                                route("headgate-100000", uri))
                        + """
                 spring.data.redis.port: %d
                 headgate:
                   redis: {timeout: 5s, on-failure: deny}
                   routes: {headgate-10.policies: [small], headgate-100000.policies: [large]}
                   policies: {small.rate-limits: [%s], large.rate-limits: [%s]}
                 """.formatted(
                                        redis.port(),
                                        LimiterYaml.headgate("redis", 10, "1s", 10),
                                        LimiterYaml.headgate("redis", 100_000, "1s", 100_000)))) {
            for (int quota : List.of(10, 100_000)) {
                for (String limiter : List.of("built-in", "headgate")) {
                    List<String> url = List.of(gateway.url("/" + limiter + "-" + quota));
                    OpenLoopClient.run(url, "warm-up", 300, 5);
                    OpenLoopClient.run(url, "warm-up", 1000, 10);
                    long before = redis.scriptCalls();
                    List<OpenLoopClient.Shot> shots = OpenLoopClient.run(url, "measured", 2000, 10);
                    table.add(List.of(
                            quota,
                            limiter,
                            shots.size(),
                            OpenLoopClient.count(shots, 200),
                            redis.scriptCalls() - before));
                }
            }
        }
        return table.toString();
    }
}
