package io.github.headgate.benchmarks.load;

import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** What 10,000 bans cost the clients that are not banned, and how soon an override reaches another instance. */
final class BansRun {
    private static final int BANS = 10_000;
    private static final int TRIES = 100;
    private static final Duration WARM_UP = Duration.ofSeconds(40);
    private static final String SETTINGS = """
            management.endpoint.headgate.access: unrestricted
            logging.level.io.github.headgate.actuate: error
            headgate:
              client: {trusted-proxies: [127.0.0.1], address-header: X-Client}
              global-policies: [p]
              policies.p.rate-limits: [{selectors: [ip], windows: [{requests: 100, per: 1s}]}]
            """;

    private BansRun() {}

    static String run() {
        try (Nginx nginx = Nginx.start()) {
            String yaml = GatewayProcess.routes(GatewayProcess.route("api", nginx.uri())) + SETTINGS;
            return throughput(yaml) + delay(yaml);
        }
    }

    /** A ban holds on every route, so each case needs a process of its own. */
    private static String throughput(String yaml) {
        try (GatewayProcess none = GatewayProcess.start(yaml);
                GatewayProcess control = GatewayProcess.start(yaml);
                GatewayProcess addresses = GatewayProcess.start(yaml);
                GatewayProcess mixed = GatewayProcess.start(yaml)) {
            for (int i = 0; i < BANS; i++) {
                ban(addresses, "address", addressOrRange(i));
                ban(mixed, i % 10 == 9 ? "consumer" : "address", i % 10 == 9 ? "customer-" + i : addressOrRange(i));
                // Every process has served as many calls of the endpoint, so that the JIT compiler has seen the same.
                Stream.of(none, control)
                        .forEach(gateway -> gateway.post(
                                "/actuator/headgate/overrides/ban",
                                "{\"address\": \"192.0.2.1\", \"duration\": \"0s\"}"));
            }
            if (addresses.get("/api", "11.0.1.200").statusCode() != 403) {
                throw new IllegalStateException("The bans do not hold; see " + addresses.log());
            }
            Wrk clients = Wrk.naming("'10.' .. math.random(2) .. '.' .. math.random(250) .. '.' .. math.random(200)");
            List<InterleavedMeasurement.Subject> subjects = List.of(
                    new InterleavedMeasurement.Subject("no bans", none, "api", clients, false),
                    new InterleavedMeasurement.Subject(
                            "none in a second process (control)", control, "api", clients, false),
                    new InterleavedMeasurement.Subject("addresses and ranges", addresses, "api", clients, false),
                    new InterleavedMeasurement.Subject(
                            "the same, a tenth of them consumers", mixed, "api", clients, false));
            subjects.forEach(subject -> clients.run(subject.gateway().url("/api"), WARM_UP));
            return new InterleavedMeasurement(subjects).table(subjects.get(0), subjects);
        }
    }

    /** Half are single addresses, and the rest are ranges of eight lengths. */
    private static String addressOrRange(int i) {
        return "11." + i / 256 + "." + i % 256 + ".0" + (i % 2 == 0 ? "" : "/" + (24 + i / 2 % 8));
    }

    private static void ban(GatewayProcess gateway, String field, String target) {
        String answer = gateway.post(
                "/actuator/headgate/overrides/ban",
                "{\"%s\": \"%s\", \"duration\": \"1d\", \"reason\": \"benchmark\"}".formatted(field, target));
        if (!answer.contains("\"changed\":true")) {
            throw new IllegalStateException(answer);
        }
    }

    private static String delay(String yaml) {
        try (RedisServer redis = new RedisServer()) {
            String shared = yaml + "  store: redis\nspring.data.redis.port: " + redis.port();
            try (GatewayProcess one = GatewayProcess.start(shared);
                    GatewayProcess other = GatewayProcess.start(shared)) {
                Random random = new Random(1);
                long[] millis = new long[TRIES];
                for (int i = 0; i < TRIES; i++) {
                    String address = "192.0.2." + i;
                    LockSupport.parkNanos(random.nextInt(500_000_000));
                    long begun = System.nanoTime();
                    ban(one, "address", address);
                    while (other.get("/api", address).statusCode() != 403) {
                        LockSupport.parkNanos(2_000_000);
                    }
                    millis[i] = (System.nanoTime() - begun) / 1_000_000;
                }
                Arrays.sort(millis);
                return "From posting a ban to another instance's first 403, over %d bans: median %d ms, longest %d ms.%n"
                        .formatted(TRIES, millis[TRIES / 2], millis[TRIES - 1]);
            }
        }
    }
}
