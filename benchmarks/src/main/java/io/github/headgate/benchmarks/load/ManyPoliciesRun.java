package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.load.InterleavedMeasurement.Subject;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.testing.Nginx;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How start-up and a request's cost change with the number of policies and consumers. */
final class ManyPoliciesRun {
    private ManyPoliciesRun() {}

    static String run() {
        try (Nginx nginx = Nginx.start()) {
            Table starts = new Table(List.of("Policies and consumers", "Start-up, s", "With Headgate off, s"));
            for (int size : List.of(10, 2500, 5000, 10_000)) {
                try (GatewayProcess on = GatewayProcess.start(yaml(nginx, size));
                        GatewayProcess off = GatewayProcess.start(yaml(nginx, size) + "  enabled: false")) {
                    starts.add(List.of(
                            size, on.startUp().toMillis() / 1e3, off.startUp().toMillis() / 1e3));
                }
            }
            try (GatewayProcess small = GatewayProcess.start(yaml(nginx, 10));
                    GatewayProcess large = GatewayProcess.start(yaml(nginx, 10_000))) {
                Wrk ten = Wrk.naming("'key-' .. math.random(10)");
                List<Subject> subjects = List.of(
                        new Subject("10 policies", small, "api", ten, false),
                        new Subject("10,000 policies, 10 in use", large, "api", ten, false),
                        new Subject(
                                "10,000 policies, all in use",
                                large,
                                "api",
                                Wrk.naming("'key-' .. math.random(10000)"),
                                false));
                subjects.forEach(
                        subject -> subject.clients().run(subject.gateway().url("/api"), Duration.ofSeconds(30)));
                return starts + "\n" + new InterleavedMeasurement(subjects).table(subjects.get(0), subjects);
            }
        }
    }

    private static String yaml(Nginx nginx, int size) {
        String policy = "    p#: {rate-limits: [{selectors: [credential], windows: [{requests: 1000000, per: 1s}]}]}\n";
        return GatewayProcess.routes(GatewayProcess.route("api", nginx.uri()))
                // Spring Cloud's search for {cipher} values takes quadratic time, with or without Headgate.
                + "spring.cloud.decrypt-environment-post-processor.enabled: false\n"
                + "headgate:\n  client.api-key-header: X-Client\n  policies:\n" + numbered(policy, size)
                + "  consumers:\n" + numbered("    c#: {api-keys: [key-#], policies: [p#]}\n", size);
    }

    private static String numbered(String line, int size) {
        return IntStream.rangeClosed(1, size)
                .mapToObj(i -> line.replace("#", Integer.toString(i)))
                .collect(Collectors.joining());
    }
}
