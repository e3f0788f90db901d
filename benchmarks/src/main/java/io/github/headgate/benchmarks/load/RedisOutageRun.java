package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisSentinel;
import io.github.headgate.testing.RedisServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Takes Redis away from a fleet under load, in four ways, and gives it back. */
final class RedisOutageRun {
    private static final int BEFORE = 3;
    private static final int AFTER = 8;
    /** The bucket starts full, and there are two switches of store. */
    private static final int BURSTS = 3;

    private final Table table = new Table(List.of(
            "Redis is",
            "Not 200 or 429",
            "Slowest request, ms",
            "Admitted beyond the bursts, % of quota",
            "Shared again after, s",
            "Heap before and after, MB",
            "Log lines a gateway"));

    private RedisOutageRun() {}

    static String run() {
        RedisOutageRun outages = new RedisOutageRun();
        try (Nginx nginx = Nginx.start()) {
            try (RedisServer redis = new RedisServer();
                    GatewayFleet fleet = GatewayFleet.start(nginx, "spring.data.redis.port: " + redis.port(), false)) {
                outages.measure("killed for 10 s", fleet, 10, redis::kill, redis::restart);
                outages.measure("frozen for 90 s", fleet, 90, redis::freeze, redis::thaw);
                outages.measure("restarted empty at once", fleet, 0, redis::kill, redis::restart);
            }
            try (RedisSentinel servers = RedisSentinel.start();
                    GatewayFleet fleet = GatewayFleet.start(
                            nginx,
                            "spring.data.redis.sentinel: {master: main, nodes: '127.0.0.1:"
                                    + servers.sentinel().port() + "'}",
                            false)) {
                outages.measure(
                        "failed over by Sentinel",
                        fleet,
                        1,
                        servers.master()::kill,
                        () -> Programs.until("the replica is the master", servers::hasFailedOver));
            }
        }
        return outages.table.toString();
    }

    private void measure(String label, GatewayFleet fleet, int seconds, Runnable fail, Runnable mend) {
        double heapBefore = fleet.heapMegabytes();
        long linesBefore = fleet.logLines();
        int total = BEFORE + seconds + AFTER;
        CompletableFuture<Double> recovery = CompletableFuture.runAsync(fail, after(BEFORE))
                .thenApplyAsync(
                        failed -> {
                            mend.run();
                            long back = System.nanoTime();
                            Programs.until(
                                    "a quota is shared again", () -> fleet.reachesRedis() && sharesAQuota(fleet));
                            return (System.nanoTime() - back) / 1e9;
                        },
                        after(seconds));

        List<OpenLoopClient.Shot> shots = fleet.load(label, total);

        long admitted = OpenLoopClient.count(shots, 200);
        table.add(List.of(
                label,
                shots.size() - admitted - OpenLoopClient.count(shots, 429),
                1e3
                        * shots.stream()
                                .mapToDouble(OpenLoopClient.Shot::latency)
                                .max()
                                .orElseThrow(),
                100.0 * (admitted - BURSTS * GatewayFleet.BURST) / (GatewayFleet.RATE * total),
                recovery.join(),
                Table.shown(heapBefore) + ", " + Table.shown(fleet.heapMegabytes()),
                (fleet.logLines() - linesBefore) / (double) fleet.gateways().size()));
    }

    /** Only Redis gives a new client the whole burst; a gateway on its own has a third. */
    private static boolean sharesAQuota(GatewayFleet fleet) {
        return fleet.gateways().stream()
                .allMatch(gateway -> gateway.get("/api", UUID.randomUUID().toString())
                                .headers()
                                .firstValueAsLong("X-RateLimit-Remaining")
                                .orElse(0)
                        == GatewayFleet.BURST - 1);
    }

    private static Executor after(int seconds) {
        return CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS);
    }
}
