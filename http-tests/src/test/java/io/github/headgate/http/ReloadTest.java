package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;

class ReloadTest extends SharedGateway {

    private static String quota(int perMinute, String more) {
        return "headgate:\n  global-policies: [p]\n  policies.p: {" + limit("ip", perMinute) + "}\n  " + more;
    }

    @Test
    void g2AChangedQuotaKeepsWhatWasSpent() {
        GATEWAY.run(quota(3, ""));
        GATEWAY.statuses(3, "/a");
        double generation = GATEWAY.endpoint("").number("generation");
        GATEWAY.reload(quota(5, ""));

        assertThat(GATEWAY.admitted(5, "/a")).isEqualTo(2);
        assertThat(GATEWAY.endpoint("").number("generation")).isEqualTo(generation + 1);
    }

    @Test
    void g2ABadRefreshChangesNothingAndSaysWhy() {
        GATEWAY.run(quota(1, ""));
        GATEWAY.get("/a");
        try (Logs logs = new Logs()) {
            GATEWAY.reload(quota(100, "max-keys: lots"));

            assertThat(GATEWAY.get("/a").status()).isEqualTo(429);
            assertThat(GATEWAY.endpoint("").json("reloadError").toString()).contains("headgate.max-keys", "lots");
            logs.awaitLine("headgate.max-keys");
        }
        GATEWAY.reload(quota(1, ""));
        assertThat(GATEWAY.endpoint("").json("reloadError")).isNull();
    }

    @Test
    void g2APermitInFlightOutlivesItsGeneration() {
        String limited = "policies.p.concurrency: {algorithm: fixed, initial-limit: 1, scope: policy}";
        GATEWAY.run(quota(10, limited));
        CompletableFuture<Reply> held = Gateway.begin(GATEWAY.request("/live/hold"));
        Upstreams.awaitHeld(1);
        GATEWAY.reload(quota(20, limited));

        assertThat(GATEWAY.get("/a").status()).isEqualTo(503);
        Upstreams.release();
        held.join();
        awaitInFlight(0);
    }

    @Test
    void g1WarnsOfWhatIsProbablyAMistake() {
        try (Logs logs = new Logs()) {
            GATEWAY.run(
                    quota(
                            1,
                            "policies.p.adaptive.ewma-window: 2h\n  policies.orphan.priority: normal\n  routes.gone.policies: [p]"));

            Stream.of("'orphan' is attached nowhere", "unknown route 'gone'", "over an hour", "no response timeout")
                    .forEach(logs::awaitLine);
        }
    }

    @Test
    void aRouteThatComesWithItsPolicyIsNotUnknown() {
        try (Gateway gateway = Gateway.start("", "");
                Logs logs = new Logs()) {
            gateway.reload("""
                    spring.cloud.gateway.server.webflux.routes: [{id: fresh, uri: 'no://op', predicates: ['Path=/']}]
                    headgate: {routes.fresh.policies: [p], policies: {p.priority: normal, orphan.priority: normal}}
                    """);
            gateway.context.publishEvent(new RefreshScopeRefreshedEvent());

            logs.awaitLine("'orphan' is attached nowhere");
            assertThat(logs.with("unknown route")).isEmpty();
        }
    }

    @Test
    void aHundredRefreshesUnderLoadFailNothingFreeNobodyAndLeakNothing() {
        IntFunction<String> version = i -> """
                headgate:
                  routes: {a.policies: [strict], live.policies: [p, extra%d]}
                  policies:
                    strict: {%s}
                    p: {%s, adaptive.max-factor: 1, concurrency: {algorithm: fixed, initial-limit: %d, scope: policy}}
                    extra%1$d: {concurrency.initial-limit: 50}
                """.formatted(i, limit("ip", 1), limit("ip", 1_000_000 + i), 50 + i);
        GATEWAY.run(version.apply(0));
        GATEWAY.get("/a");
        AtomicBoolean running = new AtomicBoolean(true);
        ExecutorService threads = Executors.newCachedThreadPool();
        Map<String, CompletableFuture<Set<Integer>>> seen = new HashMap<>();
        for (String path : List.of("/a", "/live/x", "/live/y")) {
            seen.put(
                    path,
                    CompletableFuture.supplyAsync(
                            () -> Stream.generate(() -> GATEWAY.get(path).status())
                                    .takeWhile(status -> running.get())
                                    .collect(Collectors.toSet()),
                            threads));
        }
        try {
            IntStream.rangeClosed(1, 100).forEach(i -> GATEWAY.reloadHeadgate(version.apply(i)));
            assertThat(GATEWAY.post("/actuator/refresh", "{}").status()).isEqualTo(200);
        } finally {
            running.set(false);
            threads.shutdown();
        }

        seen.forEach((path, statuses) -> assertThat(statuses.join()).containsExactly(path.equals("/a") ? 429 : 200));
        awaitInFlight(0);
        assertThat(GATEWAY.context.getBean(MeterRegistry.class).getMeters().stream()
                        .map(Meter::getId)
                        .filter(id -> id.getName().startsWith("headgate."))
                        .flatMap(id -> Stream.of(id.getTag("policy"), id.getTag("name")))
                        .filter(Objects::nonNull))
                .containsOnly("strict", "p", "extra100");
    }
}
