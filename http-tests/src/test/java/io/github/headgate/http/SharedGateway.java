package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.spi.RejectionListener;
import io.github.headgate.spi.Verdict;
import io.github.headgate.testing.Ports;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Tests on one gateway that has a route for each feature. Every test brings its own policies. */
@ExtendWith(BlockingCallCheck.class)
public abstract class SharedGateway {

    private static final String ROUTES = """
            server.http2.enabled: true
            management.endpoint.headgate.access: unrestricted
            spring.cloud.discovery.client.simple.instances.stock: [{uri: "MOCK"}]
            resilience4j.timelimiter.instances.impatient.timeout-duration: 300ms
            resilience4j.timelimiter.instances.patient.timeout-duration: 20s
            spring.cloud.gateway.server.webflux:
              filter.local-response-cache.enabled: true
              global-filter.local-response-cache.enabled: false
              globalcors.cors-configurations:
                "[/**]": {allowed-origins: "https://app.example", allowed-methods: "*"}
              routes:
                - {id: a, uri: "MOCK", predicates: ["Path=/a/**"]}
                - {id: b, uri: "MOCK", predicates: ["Path=/b/**"]}
                - {id: inner, uri: "MOCK", predicates: ["Path=/outer/inner/**"]}
                - {id: outer, uri: "MOCK", predicates: ["Path=/outer/**,/Outer/**"]}
                - {id: tenants, uri: "MOCK", predicates: ["Path=/tenants/{tenant}/**"]}
                - {id: live, uri: "LIVE", predicates: ["Path=/live/**"]}
                - {id: hasty, uri: "LIVE", predicates: ["Path=/hasty/**"], filters: [StripPrefix=1], metadata: {response-timeout: 300}}
                - {id: timeout, uri: "MOCK", predicates: ["Path=/timeout"], metadata: {response-timeout: 100}}
                - {id: dead, uri: "http://127.0.0.1:DEAD", predicates: ["Path=/dead"]}
                - {id: stock, uri: "lb://stock", predicates: ["Path=/stock"]}
                - {id: nobody, uri: "lb://nobody", predicates: ["Path=/nobody"]}
                - {id: inside, uri: "forward:/local", predicates: ["Path=/inside"]}
                - {id: alias, uri: "forward:/b", predicates: ["Path=/alias"]}
                - {id: live-alias, uri: "forward:/live/hold", predicates: ["Path=/live-alias"]}
                - {id: dynamic, uri: "no://op", predicates: ["Path=/dynamic"], filters: [{name: SetRequestUri, args: {template: "LIVE/live/hold"}}]}
                - {id: retry, uri: "MOCK", predicates: ["Path=/retry"], filters: [Retry=2, RemoveResponseHeader=X-Secret]}
                - {id: status, uri: "MOCK", predicates: ["Path=/status"], filters: [SetStatus=200]}
                - {id: cached, uri: "MOCK", predicates: ["Path=/cached/**"], filters: ["LocalResponseCache=1h,1MB"]}
                - id: breaker
                  uri: MOCK
                  predicates: ["Path=/breaker"]
                  filters: [{name: CircuitBreaker, args: {name: impatient, fallbackUri: "forward:/local"}}]
                - id: detour
                  uri: http://127.0.0.1:DEAD
                  predicates: ["Path=/detour"]
                  filters: [{name: CircuitBreaker, args: {name: patient, fallbackUri: "forward:/b"}}]
            """;

    public static final Gateway GATEWAY = Gateway.start(
            ROUTES.replace("MOCK", Upstreams.mock())
                    .replace("LIVE", Upstreams.live())
                    .replace("DEAD", Integer.toString(Ports.free())),
            "",
            Time.class,
            Local.class);

    static final AtomicReference<RejectionListener> LISTENER = new AtomicReference<>();

    @BeforeEach
    void reset() {
        Upstreams.reset();
        LISTENER.set((exchange, refusal) -> Mono.empty());
        Time.pass(Duration.ofHours(1)); // Ends the quiet time of the logs, and the memory of suspects.
    }

    /** Runs one global policy named {@code p}. Further lines are properties under {@code headgate}. */
    public static void policy(String body, String... more) {
        GATEWAY.run("headgate:\n  global-policies: [p]\n  policies.p: {" + body + "}\n  " + String.join("\n  ", more));
    }

    public static String limit(String selectors, int perMinute) {
        return "rate-limits: [{selectors: [" + selectors + "], windows: [{requests: " + perMinute + ", per: 1m}]}]";
    }

    /** Waits until the policy's one limiter has this many requests in flight. */
    public static void awaitInFlight(int requests) {
        await().untilAsserted(() ->
                assertThat(GATEWAY.figure("concurrency/p/inFlight")).isEqualTo(requests));
    }

    @RestController
    static class Local {

        @GetMapping("/local")
        String local() {
            return "local";
        }

        @Bean
        RejectionListener listener() {
            return (exchange, refusal) -> LISTENER.get().onRejection(exchange, refusal);
        }

        @Bean
        KeyResolver byTeam() {
            return exchange -> {
                String team = exchange.getRequest().getHeaders().getFirst("X-Team");
                if ("broken".equals(team)) {
                    throw new IllegalStateException("broken");
                }
                return Mono.justOrEmpty(team);
            };
        }

        /** Shows the exchange attribute, and on request hands Headgate an exchange that fails. */
        @Bean
        WebFilter probe() {
            return (exchange, chain) -> {
                exchange.getResponse()
                        .beforeCommit(() -> Mono.fromRunnable(() -> Verdict.of(exchange)
                                .ifPresent(verdict -> exchange.getResponse()
                                        .getHeaders()
                                        .set("X-Verdict", verdict.result().label() + " " + verdict.policy()))));
                boolean sabotage = exchange.getRequest().getHeaders().getFirst("X-Sabotage") != null;
                return chain.filter(
                        sabotage
                                ? exchange.mutate()
                                        .principal(Mono.error(new IllegalStateException("sabotage")))
                                        .build()
                                : exchange);
            };
        }
    }
}
