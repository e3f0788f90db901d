package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.benchmarks.upstream.TestUpstream;
import io.github.headgate.benchmarks.upstream.TomcatUpstream;
import io.github.headgate.testing.Nginx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Each {@link ProductionCase} through a real gateway. The same calls go at the same time to a route with no limiter and
 * to one with the README's guard, each with an upstream of its own.
 */
final class ProductionTrafficRun {

    private static final String SETTINGS = """
            ---
            spring.cloud.loadbalancer.enabled: true
            spring.cloud.gateway.server.webflux.httpclient.response-timeout: 5s
            headgate.client.trusted-proxies: [127.0.0.1]
            """;

    /** Long polls need a longer timeout, and so a route of their own to the same service. */
    private static final String ROUTES =
            "{id: %1$s-poll, uri: '%2$s', predicates: ['Path=/%1$s-poll/**'], metadata: {response-timeout: 30000%3$s}},"
                    + " {id: %1$s, uri: '%2$s', predicates: ['Path=/%1$s/**'], metadata: {side: %1$s%3$s}}";

    /** One limiter of one case, with its route and upstream. */
    private record Side(String label, String route, String policy, List<TestUpstream> instances) {}

    private ProductionTrafficRun() {}

    /** Runs the cases of these names, or all if there are none. */
    static String run(List<String> names) {
        Map<ProductionCase, List<Side>> cases = new LinkedHashMap<>();
        ProductionCase.all().stream()
                .filter(each -> names.isEmpty() || names.contains(each.name()))
                .forEach(each -> cases.put(each, sidesOf(each)));
        List<Side> sides = cases.values().stream().flatMap(List::stream).toList();
        Table table = new Table(List.of("Case", "Calls", "No limiter", "Guard", "Also"));
        try (Nginx nginx = Nginx.start();
                GatewayProcess gateway = GatewayProcess.start(configuration(sides, nginx))) {
            Wrk.naming("''").run(gateway.url("/warm-up"), Duration.ofSeconds(8));
            OpenLoopClient.run(List.of(gateway.url("/warm-up")), "", 1000, 3);
            // A cold Tomcat would take both cores for many seconds. These calls pass the gateway by, so no limiter
            // learns from them.
            List<String> tomcats = sides.stream()
                    .flatMap(side -> side.instances().stream())
                    .filter(TomcatUpstream.class::isInstance)
                    .map(instance -> instance.uri() + "/?ms=0")
                    .toList();
            if (!tomcats.isEmpty()) {
                OpenLoopClient.run(tomcats, "", 5, 3);
                OpenLoopClient.run(tomcats, "", 400, 15);
            }
            cases.forEach((each, own) -> play(each, own, gateway, table));
        } finally {
            sides.forEach(side -> side.instances().forEach(TestUpstream::close));
        }
        return "Percent served within the deadline, and successes a second:\n\n" + table;
    }

    private static List<Side> sidesOf(ProductionCase each) {
        Map<String, String> policies = new LinkedHashMap<>();
        policies.put("none", "");
        policies.put("guard", ProductionCase.GUARD);
        policies.putAll(each.policies());
        return policies.entrySet().stream()
                .map(policy -> new Side(
                        policy.getKey(),
                        each.name() + "-" + policy.getKey(),
                        policy.getValue(),
                        each.instances().get()))
                .toList();
    }

    private static String configuration(List<Side> sides, Nginx nginx) {
        StringBuilder yaml = new StringBuilder(SETTINGS);
        List<String> routes = new ArrayList<>(List.of(GatewayProcess.route("warm-up", nginx.uri())));
        yaml.append(
                "headgate.routes.warm-up.policies: [warm-up]\nheadgate.policies.warm-up: {dry-run: true, concurrency.algorithm: capacity}\n");
        for (Side side : sides) {
            boolean balanced = side.instances().size() > 1;
            String uri =
                    balanced ? "lb://" + side.route() : side.instances().get(0).uri();
            routes.add(ROUTES.formatted(
                    side.route(), uri, side.policy().isEmpty() ? "" : ", headgate-policies: " + side.route()));
            if (!side.policy().isEmpty()) {
                yaml.append("headgate.policies.%s: %s%n".formatted(side.route(), side.policy()));
            }
            yaml.append(side.instances().stream()
                    .map(instance -> "{uri: '" + instance.uri() + "'}")
                    .collect(Collectors.joining(
                            ", ", "spring.cloud.discovery.client.simple.instances." + side.route() + ": [", "]\n")));
        }
        // The balancer would otherwise start a context for each service at its first request, on an event loop.
        yaml.append("spring.cloud.loadbalancer.eager-load.clients: ")
                .append(sides.stream()
                        .filter(side -> side.instances().size() > 1)
                        .map(Side::route)
                        .toList())
                .append('\n');
        return yaml + GatewayProcess.routes(routes.toArray(String[]::new));
    }

    private static void play(ProductionCase each, List<Side> sides, GatewayProcess gateway, Table table) {
        Random random = new Random(1);
        List<OpenLoopClient.Planned> plan = new ArrayList<>();
        for (ProductionCase.Calls calls : each.streams()) {
            for (double at : calls.times()) {
                String target = calls.target().replace("#", Integer.toString(random.nextInt(100_000)));
                String client = calls.client().isEmpty()
                        ? "10.0." + random.nextInt(256) + "." + random.nextInt(256)
                        : calls.client();
                Duration patience = Duration.ofMillis((long) (1000 * (calls.leaves() ? calls.deadline() : 60)));
                for (Side side : sides) {
                    plan.add(new OpenLoopClient.Planned(
                            at, gateway.url("/" + side.route() + target), "X-Forwarded-For", client, patience));
                }
            }
        }
        List<OpenLoopClient.Shot> shots = OpenLoopClient.run(plan);
        int first = 0;
        for (ProductionCase.Calls calls : each.streams()) {
            List<OpenLoopClient.Shot> own =
                    shots.subList(first, first + calls.times().size() * sides.size());
            first += own.size();
            if (!calls.label().isEmpty()) {
                String also = sides.size() > 2 ? sides.get(2).label() + ": " + served(calls, own, 2, sides.size()) : "";
                table.add(List.of(
                        each.name(),
                        calls.label(),
                        served(calls, own, 0, sides.size()),
                        served(calls, own, 1, sides.size()),
                        also));
            }
        }
    }

    private static String served(ProductionCase.Calls calls, List<OpenLoopClient.Shot> shots, int side, int sides) {
        List<Double> times = calls.times();
        long served = IntStream.range(0, times.size())
                .mapToObj(call -> shots.get(call * sides + side))
                .filter(shot -> shot.status() == 200 && shot.latency() <= calls.deadline())
                .count();
        String share = Table.shown(100.0 * (double) served / times.size());
        double seconds = times.get(times.size() - 1) - times.get(0);
        return served == times.size() || seconds == 0
                ? share
                : share + " (" + Table.shown((double) served / seconds) + "/s)";
    }
}
