package io.github.headgate.benchmarks.load;

import static io.github.headgate.benchmarks.load.GatewayProcess.route;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.load.InterleavedMeasurement.Subject;
import io.github.headgate.testing.DelayingProxy;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What each limiter costs a route of one gateway, with 100,000 clients that stay within their quota and with one that does not. */
final class ThroughputComparison {
    private static final String RULE = LimiterYaml.headgate("local", 100, "1s", 100);
    private static final String SHARED = LimiterYaml.headgate("redis", 100, "1s", 100);
    // The upstream has no capacity to find, so nothing may be shed while the law runs.
    private static final String EVERYTHING = "{rate-limits: [" + RULE
            + "], adaptive.enabled: true, concurrency: {algorithm: capacity, min-limit: 100, initial-limit: 100}}";

    private ThroughputComparison() {}

    static String run() {
        try (Nginx nginx = Nginx.start();
                RedisServer redis = new RedisServer();
                GatewayProcess main = GatewayProcess.start(allRoutes(nginx.uri(), redis.port()));
                DelayingProxy network = new DelayingProxy(redis.port(), Duration.ofMillis(1));
                GatewayProcess distant = GatewayProcess.start(allRoutes(nginx.uri(), network.port()))) {
            Wrk many = Wrk.naming("'client-' .. math.random(100000)");
            Wrk one = Wrk.naming("'greedy'");
            Subject bare = new Subject("no policy", main, "bare", many, false);
            Subject builtIn = new Subject("built-in Redis limiter", main, "redis", many, false);
            Subject builtInThrice = new Subject("built-in Redis limiter, three filters", main, "redis3", many, false);
            Subject shared = new Subject("Headgate on Redis", main, "shared", many, false);
            Subject sharedThrice = new Subject("Headgate on Redis, three rules", main, "shared3", many, false);
            Subject rate = new Subject("Headgate rate limit", main, "rate", many, false);
            Subject bucket4j = new Subject("built-in Bucket4j limiter", main, "bucket4j", many, false);
            List<Subject> together = List.of(
                    bare,
                    new Subject("no policy (control)", main, "control", many, false),
                    rate,
                    new Subject("Headgate rate limit, factor and concurrency", main, "everything", many, false),
                    new Subject("Headgate guard", main, "guard", many, false),
                    bucket4j,
                    shared,
                    builtIn,
                    sharedThrice,
                    builtInThrice,
                    new Subject("Headgate refusing", main, "refusing", one, true),
                    new Subject("Headgate on Redis refusing", main, "shared-refusing", one, true));

            // Both limiters take their address from the application, so these two need a gateway of their own.
            Subject sharedDelayed = new Subject("Headgate on Redis, 1 ms away", distant, "shared", many, false);
            Subject builtInDelayed = new Subject("built-in Redis limiter, 1 ms away", distant, "redis", many, false);
            List<Subject> delayed = List.of(sharedDelayed, builtInDelayed);

            // These get one slice a round, where the main gateway's code gets many.

            delayed.forEach(subject -> many.run(distant.url("/" + subject.route()), Duration.ofSeconds(15)));
            List<Subject> all =
                    Stream.concat(together.stream(), delayed.stream()).toList();
            InterleavedMeasurement slices = new InterleavedMeasurement(all);
            return slices.table(bare, all)
                    + slices.table(bucket4j, List.of(rate))
                    + slices.table(builtIn, List.of(shared))
                    + slices.table(builtInThrice, List.of(sharedThrice))
                    + slices.table(builtInDelayed, List.of(sharedDelayed));
        }
    }

    private static String allRoutes(String uri, int redisPort) {
        String filter = LimiterYaml.redisFilter(100);
        Map<String, String> policies = Map.of(
                "rate",
                rules(RULE),
                "everything",
                EVERYTHING,
                "guard",
                ProductionCase.GUARD,
                "shared",
                rules(SHARED),
                "shared3",
                rules(SHARED, SHARED, SHARED),
                "refusing",
                rules(LimiterYaml.headgate("local", 1, "1h", 1)),
                "shared-refusing",
                rules(LimiterYaml.headgate("redis", 1, "1h", 1)));
        Stream<String> others = Stream.of(
                route("bare", uri),
                route("control", uri),
                route("bucket4j", uri, LimiterYaml.bucket4jFilter(100, "1s")),
                route("redis", uri, filter),
                route("redis3", uri, filter, filter, filter));
        StringBuilder yaml = new StringBuilder(GatewayProcess.routes(Stream.concat(
                        others, policies.keySet().stream().map(id -> route(id, uri)))
                .toArray(String[]::new)));
        policies.forEach((id, policy) -> yaml.append(
                "headgate.routes.%s.policies: [%s]%nheadgate.policies.%s: %s%n".formatted(id, id, id, policy)));
        // A fallback to local limits would flatter Headgate, so it is made to fail the run instead.
        return yaml + "headgate.redis: {timeout: 5s, on-failure: deny}\nspring.data.redis.port: " + redisPort;
    }

    private static String rules(String... rules) {
        return "{rate-limits: [" + String.join(", ", rules) + "]}";
    }
}
