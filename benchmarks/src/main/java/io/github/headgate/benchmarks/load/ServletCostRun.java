package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.service.BenchCachingService;
import io.github.headgate.benchmarks.service.BenchMvcGateway;
import io.github.headgate.benchmarks.service.BenchService;
import io.github.headgate.testing.Nginx;
import java.time.Duration;
import java.util.List;

/** What the MVC gateway and a servlet service keep of their throughput under one rate limit, each in a process of its own. */
final class ServletCostRun {

    private static final String OFF = "headgate.enabled: false";
    private static final String LIMIT = "headgate.limit: 1000000/1s";
    private static final String BUCKET4J = OFF + """

            spring.cache: {type: jcache, cache-names: buckets, jcache.provider: com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider}
            bucket4j:
              enabled: true
              filters:
                - cache-name: buckets
                  url: .*
                  rate-limits: [{cache-key: getRemoteAddr(), bandwidths: [{capacity: 1000000, time: 1, unit: seconds}]}]
            """;

    private ServletCostRun() {}

    static String runInGateway() {
        try (Nginx nginx = Nginx.start()) {
            String route =
                    "spring.cloud.gateway.server.webmvc.routes: [" + GatewayProcess.route("api", nginx.uri()) + "]\n";
            return measure(List.of(
                    start("off", BenchMvcGateway.class, BenchMvcGateway.LACKS, route + OFF),
                    start("control", BenchMvcGateway.class, BenchMvcGateway.LACKS, route + OFF),
                    start("limit", BenchMvcGateway.class, BenchMvcGateway.LACKS, route + LIMIT)));
        }
    }

    static String runInService() {
        String alone = BenchService.LACKS + "|bucket4j";
        return measure(List.of(
                start("off", BenchService.class, alone, OFF),
                start("control", BenchService.class, alone, OFF),
                start("limit", BenchService.class, alone, LIMIT),
                start("bucket4j-starter", BenchCachingService.class, BenchService.LACKS, BUCKET4J)));
    }

    private static InterleavedMeasurement.Subject start(String name, Class<?> main, String lacks, String yaml) {
        List<String> java = List.of(
                GatewayProcess.jdkTool("java"),
                "-Xms1g",
                "-Xmx1g",
                "-XX:+AlwaysPreTouch",
                "-Dmanagement.endpoints.web.exposure.include=health");
        return new InterleavedMeasurement.Subject(
                name, GatewayProcess.start(java, main, lacks, yaml), "api", Wrk.naming("''"), false);
    }

    private static String measure(List<InterleavedMeasurement.Subject> subjects) {
        try {
            for (InterleavedMeasurement.Subject subject : subjects) {
                GatewayProcess process = subject.gateway();
                subject.clients().run(process.url("/api"), LoadCommand.duration("warm-up", Duration.ofSeconds(60)));
                boolean limits = process.get("/api", "").headers().map().keySet().stream()
                        .anyMatch(name -> name.matches("(?i)x-rate-?limit-remaining"));
                if (limits == List.of("off", "control").contains(subject.label())) {
                    throw new IllegalStateException(
                            subject.label() + " is not set up as its name says; see " + process.log());
                }
            }
            return new InterleavedMeasurement(subjects, 40, Duration.ofMillis(500)).table(subjects.get(0), subjects);
        } finally {
            subjects.forEach(subject -> subject.gateway().close());
        }
    }
}
