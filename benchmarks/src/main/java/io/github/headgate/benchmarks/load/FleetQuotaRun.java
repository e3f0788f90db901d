package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.util.List;

/** How much of one key's quota three gateways admit together. */
final class FleetQuotaRun {
    private static final int SECONDS = 20;

    private FleetQuotaRun() {}

    static String run() {
        Table table = new Table(List.of("Redis", "Clocks apart, s", "Admitted", "Burst + rate × time", "Share, %"));
        try (Nginx nginx = Nginx.start();
                RedisServer single = new RedisServer();
                RedisCluster cluster = RedisCluster.start()) {
            for (boolean skewed : List.of(false, true)) {
                table.add(measure(
                        "standalone", GatewayFleet.start(nginx, "spring.data.redis.port: " + single.port(), skewed)));
                table.add(measure(
                        "cluster",
                        GatewayFleet.start(nginx, "spring.data.redis.cluster.nodes: " + cluster.addresses(), skewed)));
            }
        }
        return table.toString();
    }

    private static List<Object> measure(String label, GatewayFleet fleet) {
        try (fleet) {
            List<OpenLoopClient.Shot> shots = fleet.load("measured", SECONDS);
            double quota = GatewayFleet.BURST
                    + GatewayFleet.RATE
                            * shots.stream()
                                    .mapToDouble(shot -> shot.at() + shot.latency())
                                    .max()
                                    .orElseThrow();
            long admitted = OpenLoopClient.count(shots, 200);
            return List.of(label, fleet.clockSpread(), admitted, quota, 100 * admitted / quota);
        }
    }
}
