package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** What a key of one window takes in Redis, as a gateway fills it. */
final class RedisMemoryRun {
    private RedisMemoryRun() {}

    static String run() {
        Table table = new Table(List.of("Keys", "Bytes a key"));
        try (RedisServer redis = new RedisServer();
                GatewayProcess gateway =
                        GatewayProcess.start(GatewayProcess.routes(GatewayProcess.route("api", "no://op"))
                                + """
                        spring.data.redis.port: %d
                        headgate:
                          redis: {timeout: 5s, on-failure: deny}
                          global-policies: [per-client]
                          policies.per-client.rate-limits: [%s]
                        """.formatted(redis.port(), LimiterYaml.headgate("redis", 10, "1d", 10)))) {
            long empty = usedBytes(redis);
            for (int wanted : List.of(250_000, 500_000, 750_000, 1_000_000)) {
                while (keys(redis) < wanted) {
                    Wrk.naming("'" + UUID.randomUUID() + "' .. n").run(gateway.url("/api"), Duration.ofSeconds(1));
                }
                table.add(List.of(keys(redis), (usedBytes(redis) - empty) / keys(redis)));
            }
        }
        return table.toString();
    }

    private static long keys(RedisServer redis) {
        return Long.parseLong(redis.cli("dbsize").strip());
    }

    private static long usedBytes(RedisServer redis) {
        return Long.parseLong(redis.cli("info", "memory").replaceFirst("(?s).*?used_memory:(\\d+).*", "$1"));
    }
}
