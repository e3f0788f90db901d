package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.load.InterleavedMeasurement.Subject;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a gateway keeps of its throughput with each limiter, beside one with Headgate off. Each has a process of its own, so
 * the figure includes what a limiter costs by being there. The system property {@code record} names one to profile.
 */
final class WholeProcessRun {

    private static final String BASE = "off";
    private static final String OFF = "headgate.enabled: false";

    /** In a second, and more than any gateway here can serve. */
    private static final int AMPLE = 1_000_000;

    private static final int KEYS = 10_000;

    /** A fallback to local limits would flatter Headgate, so it is made to fail the run instead. */
    private static final String PLAN = """
            headgate:
              store: redis
              redis: {timeout: 5s, on-failure: deny}
              global-policies: [plan]
              policies.plan:
                rate-limits: [{selectors: ['header:X-Client'], windows: [100/1s]}]
                quotas: [{name: calls, selectors: ['header:X-Client'], limit: 100000000, per: month}]
                in-flight: [{selectors: ['header:X-Client'], limit: 100}]
            """;

    private record Contender(String name, int clients, String filter, String yaml) {}

    /** The two lines count by address, and all requests come from one. So their peer has one client too. */
    private static final List<Contender> ALL = List.of(
            new Contender(BASE, KEYS, "", OFF),
            new Contender("control", KEYS, "", OFF),
            new Contender("limit", 1, "", "headgate.limit: " + AMPLE + "/1s"),
            new Contender("two-lines", 1, "", "headgate: {limit: " + AMPLE + "/1s, guard: true}"),
            new Contender("built-in-bucket4j", 1, LimiterYaml.bucket4jFilter(AMPLE, "1s"), OFF),
            new Contender("redis-plan", KEYS, "", PLAN),
            new Contender("built-in-redis", KEYS, LimiterYaml.redisFilter(100), OFF));

    private WholeProcessRun() {}

    /** Runs the contenders of these names beside {@code off}, or all if there are none. */
    static String run(List<String> names) {
        String recorded = System.getProperty("record", "");
        List<Contender> chosen = choose(names, recorded);
        List<Subject> subjects = new ArrayList<>();
        try (Nginx nginx = Nginx.start();
                RedisServer redis = new RedisServer()) {
            for (Contender contender : chosen) {
                subjects.add(start(contender, nginx, redis, contender.name().equals(recorded)));
            }
            warmUp(subjects);
            Optional<GatewayProcess> profiled = subjects.stream()
                    .filter(subject -> subject.label().equals(recorded))
                    .map(Subject::gateway)
                    .findFirst();
            Path file = LoadCommand.OUTPUT.resolve(recorded + ".jfr").toAbsolutePath();
            profiled.ifPresent(GatewayProcess::startRecording);
            String report =
                    new InterleavedMeasurement(subjects, 40, Duration.ofSeconds(1)).table(subjects.get(0), subjects);
            profiled.ifPresent(gateway -> gateway.saveRecording(file));
            return profiled.isEmpty()
                    ? report
                    : report + "The recording, which has slowed " + recorded + ", is " + file + "\n";
        } finally {
            subjects.forEach(subject -> subject.gateway().close());
        }
    }

    private static List<Contender> choose(List<String> names, String recorded) {
        List<String> known = ALL.stream().map(Contender::name).toList();
        if (!known.containsAll(names) || !(recorded.isEmpty() || known.contains(recorded))) {
            throw new IllegalArgumentException("Name any of " + known);
        }
        return ALL.stream()
                .filter(each -> names.isEmpty()
                        || names.contains(each.name())
                        || each.name().equals(BASE)
                        || each.name().equals(recorded))
                .toList();
    }

    private static Subject start(Contender contender, Nginx upstream, RedisServer redis, boolean recorded) {
        String yaml = GatewayProcess.routes(GatewayProcess.route("api", upstream.uri(), contender.filter()))
                + "spring.data.redis.port: " + redis.port() + "\n" + contender.yaml();
        // Left to grow, the heaps of two like processes end up at different sizes.
        List<String> flags = new ArrayList<>(List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"));
        // Spring Boot's default. The actuator tries each exposed operation on every request of its port.
        flags.add("-Dmanagement.endpoints.web.exposure.include=health");
        if (recorded) {
            flags.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
        }
        Wrk clients = Wrk.naming("'client-' .. math.random(" + contender.clients() + ")");
        return new Subject(
                contender.name(),
                GatewayProcess.start(yaml, List.of(), flags.toArray(String[]::new)),
                "api",
                clients,
                false);
    }

    /** Also fails the run if a limiter is not at work, or a process that should have none has one. */
    private static void warmUp(List<Subject> subjects) {
        for (Subject subject : subjects) {
            GatewayProcess gateway = subject.gateway();
            subject.clients().run(gateway.url("/api"), LoadCommand.duration("warm-up", Duration.ofSeconds(90)));
            // The built-in Redis limiter says -1 when it lets a request pass for want of Redis.
            boolean limits = gateway.get("/api", "client-1")
                            .headers()
                            .firstValueAsLong("X-RateLimit-Remaining")
                            .orElse(-1)
                    >= 0;
            if (limits == List.of(BASE, "control").contains(subject.label())) {
                throw new IllegalStateException(
                        subject.label() + " is not set up as its name says; see " + gateway.log());
            }
        }
    }
}
