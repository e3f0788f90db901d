package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.headgate.spi.ConsumerResolver;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.testing.Ports;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

/** Gateways that are each set up in their own way. */
@ExtendWith(BlockingCallCheck.class)
class SmokeTest {

    private static final String ONE_A_MINUTE =
            "headgate: {global-policies: [p], policies.p: {" + SharedGateway.limit("credential", 1) + "}}\n";
    private static final List<String> SPAN_TAGS = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"spring.main.cloud-platform: kubernetes", "server.forward-headers-strategy: framework"})
    void i1AClientCannotPickItsAddressOrPort(String setting) {
        int port = Ports.free();
        String policies = "headgate: {client.trusted-proxies: none, listeners.main: {port: " + port
                + ", policies: [p]}, policies.p: {" + SharedGateway.limit("ip", 1) + "}}";
        try (Gateway gateway = Gateway.start(Upstreams.oneRoute() + setting + "\nserver.port: " + port, policies)) {
            assertThat(gateway.get("/x", "X-Forwarded-For", "192.0.2.1").status())
                    .isEqualTo(200);
            assertThat(gateway.get(
                                    "/x",
                                    "X-Forwarded-For",
                                    "192.0.2.2",
                                    "X-Forwarded-Port",
                                    "1",
                                    "X-Forwarded-Prefix",
                                    "/actuator/health")
                            .status())
                    .isEqualTo(429);
        }
    }

    @Test
    void aConnectionGoesOnAfterARefusalThatHadToWaitItsTurn() throws IOException {
        String request = "GET /x HTTP/1.1\r\nHost: gateway\r\n\r\n";
        try (Gateway gateway = Gateway.start(Upstreams.oneRoute(), ONE_A_MINUTE);
                Raw client = new Raw(gateway.port, "127.0.0.1", "GET /live/hold")) {
            Upstreams.awaitHeld(1);
            client.write(request);
            gateway.get("/x"); // Gives the gateway time to queue it.
            Upstreams.release();
            assertThat(List.of(client.status(), client.status())).containsExactly(200, 429);

            client.write(request);
            assertThat(client.status()).isEqualTo(429);
        }
    }

    @Test
    void everyMethodThatHeadgateCallsExistsOnThisLine() throws IOException {
        Linkage calls = new Linkage();

        assertThat(calls.missing).isEmpty();
        assertThat(calls.found).anyMatch(method -> method.contains("ServerWebExchangeUtils.isAlreadyRouted"));
    }

    @Test
    void g1AMistakeStopsStartUp() {
        assertThatThrownBy(() -> Gateway.start(Upstreams.oneRoute(), ONE_A_MINUTE + "headgate.store: redis"))
                .rootCause()
                .hasMessageContainingAll("headgate.store", "spring-boot-starter-data-redis-reactive");
    }

    @Test
    void switchedOffItRegistersNothing() {
        try (Gateway gateway = Gateway.start(Upstreams.oneRoute(), ONE_A_MINUTE + "headgate.enabled: false")) {
            assertThat(gateway.statuses(2, "/x")).containsOnly(200);
            assertThat(gateway.context.getBeanDefinitionNames()).noneMatch(name -> name.startsWith("headgate"));
        }
    }

    @Test
    void theApplicationsOwnBeansAndManagementPortAreUsed() throws IOException {
        int management = Ports.free();
        String settings = "management.server: {port: " + management
                + ", address: 127.0.0.1}\nmanagement.endpoints.web.base-path: /ops";
        try (Gateway gateway = Gateway.start(Upstreams.oneRoute() + settings, ONE_A_MINUTE, OwnBeans.class)) {
            assertThat(gateway.statuses(2, "/x", "X-User", "ann")).containsExactly(200, 429);
            assertThat(gateway.statuses(2, "/ops/headgate")).containsExactly(200, 429);
            Reply refusal = gateway.get("/x", "X-User", "ann");

            assertThat(refusal.body()).isEqualTo("wait 60 s");
            assertThat(refusal.header("X-RateLimit-Limit")).isEqualTo("1");
            assertThat(Raw.get(management, "127.0.0.1", "/ops/headgate", "Accept: text/html"))
                    .isEqualTo(200);
            assertThat(Raw.get(management, "127.0.0.1", "/missing")).isEqualTo(404);
            await().untilAsserted(() -> assertThat(SPAN_TAGS)
                    .contains("headgate.outcome=allowed", "headgate.outcome=limited", "headgate.policy=p"));
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnBeans {

        @Bean
        ConsumerResolver consumers() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"));
        }

        @Bean
        RefusalWriter refusals() {
            return (exchange, refusal) -> exchange.getResponse()
                    .writeWith(Mono.just(exchange.getResponse()
                            .bufferFactory()
                            .wrap(("wait " + refusal.retryAfter().toSeconds() + " s")
                                    .getBytes(StandardCharsets.UTF_8))));
        }

        /** Sees what a tracer would put on the span. */
        @Bean
        ObservationHandler<Observation.Context> spans() {
            return new ObservationHandler<>() {
                @Override
                public boolean supportsContext(Observation.Context context) {
                    return true;
                }

                @Override
                public void onStop(Observation.Context context) {
                    context.getHighCardinalityKeyValues()
                            .forEach(tag -> SPAN_TAGS.add(tag.getKey() + "=" + tag.getValue()));
                }
            };
        }
    }
}
