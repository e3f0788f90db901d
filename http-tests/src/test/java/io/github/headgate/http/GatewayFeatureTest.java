package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionWriter;
import reactor.core.publisher.Mono;

class GatewayFeatureTest extends SharedGateway {

    @Test
    void aRetriedRequestIsChargedOnceAndTheNextIsOneCleanRefusal() {
        policy(limit("ip", 1));
        Upstreams.answerOnce(aResponse().withStatus(500));

        assertThat(GATEWAY.get("/retry").status()).isEqualTo(200);
        Reply refusal = GATEWAY.get("/retry");

        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.header("Retry-After")).isEqualTo("60");
        assertThat(Upstreams.calls()).isEqualTo(2);
        assertThat(GATEWAY.figure("limited")).isEqualTo(1);
    }

    @Test
    void aLoadBalancedRouteBelongsToItsService() {
        GATEWAY.run("headgate: {services.stock.policies: [p], policies.p: {" + limit("service", 1) + "}}");

        assertThat(GATEWAY.statuses(2, "/stock")).containsExactly(200, 429);
        assertThat(GATEWAY.get("/a").status()).isEqualTo(200);
    }

    @Test
    void setStatusDoesNotHideARefusal() {
        policy(limit("ip", 1));

        assertThat(GATEWAY.statuses(2, "/status")).containsExactly(200, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Accept: */*", "Expect: 100-continue"})
    void aLargeUploadIsRefusedWithoutBeingRead(String header) throws IOException {
        policy(limit("ip", 1));
        GATEWAY.get("/a");

        try (Raw client = new Raw(GATEWAY.port, "127.0.0.1", "POST /retry", "Content-Length: 10000000000", header)) {
            assertThat(client.status()).isEqualTo(429);
        }
    }

    @Test
    void g3ARouteThatAppearsOrChangesGetsItsPolicies() {
        GATEWAY.run("headgate.policies: {one: {" + limit("ip", 1) + "}, two: {" + limit("ip", 2) + "}}");
        RouteDefinitionWriter routes = GATEWAY.context.getBean(RouteDefinitionWriter.class);
        for (Object policies : List.of(List.of("one"), " two, unknown")) {
            RouteDefinition route = new RouteDefinition("fresh=" + Upstreams.mock() + ",Path=/fresh");
            route.setMetadata(Map.of("headgate-policies", policies));
            routes.save(Mono.just(route)).block();
            GATEWAY.context.publishEvent(new RefreshRoutesEvent(this));

            String burst = policies instanceof List ? "1" : "2";
            await().until(() ->
                    GATEWAY.get("/fresh").header("X-RateLimit-Limit").equals(burst));
        }
        routes.delete(Mono.just("fresh")).block();
        GATEWAY.context.publishEvent(new RefreshRoutesEvent(this));
        await().until(() -> GATEWAY.get("/fresh").status() == 404);
    }
}
