package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/**
 * One gateway with a 128 MB heap, in which one client goes to each limit in turn and then to ten times it, while others
 * are to be served. What a case leaves in the heap stays for the later ones.
 */
final class HeapLimitsRun {

    static final int CONDITIONS = 20;

    private static final String YAML = """
            management.endpoint.headgate.access: unrestricted
            headgate:
              guard: true
              client.trusted-proxies: private
              usage.file: USAGE
              directory.url: UPSTREAM/directory
              routes:
                keys.policies: [keys]
                quota.policies: [quota]
                tokens.policies: [tokens]
                customers.policies: [customers]
                conditions.policies: [NAMES]
                body.policies: [body]
                paced.policies: [paced]
                slowly-paced.policies: [slowly-paced]
                places.policies: [places]
                permits.policies: [permits]
              policies:
                keys.rate-limits: [{selectors: ["header:X-Client"], windows: [1/1d]}]
                quota.quotas: [{name: calls, selectors: ["header:X-Client"], limit: 1, per: year}]
                tokens.rate-limits: [{selectors: ["header:X-Client"], windows: [1000000/1s], charge.tokens: total}]
                customers.require-consumer: true
                body.rate-limits: [{selectors: ["body:email"], windows: [1000/1s]}]
                paced.rate-limits: [{selectors: [consumer], windows: [1/20ms], max-wait: 10m}]
                slowly-paced.rate-limits: [{selectors: [consumer], windows: [{requests: 10000, per: 10m, burst: 1}], max-wait: 10m}]
                places.in-flight: [{selectors: [consumer], limit: 1, max-wait: 10m}]
                permits.concurrency: {algorithm: fixed, initial-limit: 1, max-wait: 10m}
            """;

    private record Outcome(String answers, String refusalMillis, double heapMegabytes) {}

    private HeapLimitsRun() {}

    /** With no words, every case; otherwise those whose names have any of them. */
    static String run(List<String> words) {
        DisposableServer upstream = HttpServer.create()
                .host("127.0.0.1")
                .handle(new Upstream()::answer)
                .bindNow();
        Table table = new Table(List.of(
                "One client's",
                "Size",
                "Its answers",
                "Refusal, median and worst ms",
                "Heap, MB",
                "Others served",
                "Their worst visit, ms"));
        try (GatewayProcess gateway =
                GatewayProcess.start(yaml("http://127.0.0.1:" + upstream.port()), List.of(), "-Xmx128m")) {
            IntStream.range(0, 20).forEach(warmUp -> new Bystander(gateway).stop());
            for (HeapLimitsCase each : HeapLimitsCase.all()) {
                if (words.isEmpty() || words.stream().anyMatch(each.name()::contains)) {
                    Stream.of(each.size(), 10 * each.size()).forEach(size -> table.add(measure(gateway, each, size)));
                }
            }
            return table + "\nInternal errors: " + gateway.figure("errors") + ". Lines in the log: "
                    + gateway.logLines() + ".\n";
        } finally {
            upstream.disposeNow();
        }
    }

    private static String yaml(String upstream) {
        Stream<String> local = Stream.of("keys", "quota", "customers", "conditions", "paced", "slowly-paced", "guarded")
                .map(id -> GatewayProcess.route(id, id.equals("guarded") ? upstream : "no://op"));
        Stream<String> forwarded =
                Stream.of("tokens", "body", "places", "permits").map(id -> GatewayProcess.route(id, upstream));
        List<String> names =
                IntStream.range(0, CONDITIONS).mapToObj(i -> "X-" + i).toList();
        return GatewayProcess.routes(Stream.concat(local, forwarded).toArray(String[]::new))
                + YAML.replace("UPSTREAM", upstream)
                        .replace("USAGE", Programs.scratchFile("usage.db", "").toString())
                        .replace("NAMES", String.join(", ", names))
                + names.stream()
                        .map(name ->
                                "    %s: {when.headers.%s: ['1'], rate-limits: [{selectors: [ip], windows: [1000000/1s]}]}\n"
                                        .formatted(name, name))
                        .collect(Collectors.joining());
    }

    private static List<Object> measure(GatewayProcess gateway, HeapLimitsCase each, int size) {
        Bystander others = new Bystander(gateway);
        Outcome outcome;
        try {
            outcome = press(gateway, each, size);
        } finally {
            others.stop();
        }
        Bystander.Result seen = others.stop();
        List<Object> row = List.of(
                each.name(),
                size,
                outcome.answers,
                outcome.refusalMillis,
                outcome.heapMegabytes,
                seen.served() + " of " + seen.sent(),
                Math.round(seen.slowestMillis()));
        System.err.println(row);
        return row;
    }

    private static Outcome press(GatewayProcess gateway, HeapLimitsCase each, int size) {
        if (each instanceof HeapLimitsCase.Flood flood) {
            return flood(gateway, flood, size);
        }
        try (Burst burst = each instanceof HeapLimitsCase.Crowd crowd
                ? new Burst(gateway.port(), size, crowd.request(), crowd.patience())
                : new Burst(
                        gateway.port(),
                        1,
                        one -> ((HeapLimitsCase.Single) each).request().apply(size),
                        Duration.ofSeconds(30))) {
            List<String> answers = new ArrayList<>();
            burst.statuses.forEach(
                    (status, count) -> answers.add(count + " × " + (status == Burst.CLOSED ? "closed" : status)));
            if (burst.unanswered() > 0) {
                answers.add(burst.unanswered() + " held");
            }
            List<Double> millis = burst.refusalMillis;
            Collections.sort(millis);
            return new Outcome(
                    String.join(", ", answers),
                    millis.isEmpty()
                            ? ""
                            : Math.round(millis.get(millis.size() / 2)) + ", "
                                    + Math.round(millis.get(millis.size() - 1)),
                    gateway.heapMegabytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Outcome flood(GatewayProcess gateway, HeapLimitsCase.Flood flood, int size) {
        Wrk.Result sum = new Wrk.Result(0, 0, 0, 0);
        while (sum.requests() < size) {
            Wrk.Result more = Wrk.naming(flood.client().replace("RUN", "'" + UUID.randomUUID() + "'"))
                    .run(gateway.url(flood.path()), Duration.ofSeconds(2));
            sum = new Wrk.Result(
                    sum.requests() + more.requests(),
                    sum.refusals() + more.refusals(),
                    sum.faults() + more.faults(),
                    sum.seconds() + more.seconds());
        }
        return new Outcome(
                (sum.requests() - sum.refusals()) + " served, " + sum.refusals() + " refused"
                        + (sum.faults() > 0 ? ", " + sum.faults() + " broken" : ""),
                sum.refusals() == 0
                        ? ""
                        : "mean " + Table.shown(Wrk.CONNECTIONS * 1e3 * sum.seconds() / (double) sum.requests()),
                gateway.heapMegabytes());
    }

    /** It reads each body, and answers after the milliseconds in the query. It is a slow directory too. */
    private static final class Upstream {

        private final Set<String> knownKeys = IntStream.rangeClosed(1, 100_000)
                .mapToObj(visit -> Sha256.hex(Bystander.KEY_PREFIX + visit))
                .collect(Collectors.toSet());

        Publisher<Void> answer(HttpServerRequest request, HttpServerResponse response) {
            String value = request.uri().contains("=") ? request.uri().replaceFirst(".*=", "") : "0";
            boolean isLookUp = request.uri().startsWith("/directory");
            response.status(isLookUp && !knownKeys.contains(value) ? 404 : 200)
                    .header("Content-Type", "application/json");
            return request.receive()
                    .then(Mono.delay(Duration.ofMillis(isLookUp ? 200 : Long.parseLong(value))))
                    .then(response.sendString(Mono.just("{\"name\": \"c" + value
                                    + "\", \"usage\": {\"prompt_tokens\": 5, \"completion_tokens\": 5}}"))
                            .then());
        }
    }
}
