package io.github.headgate.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What only a gateway has, and how each kind of application takes a change. */
class RoutesTest extends Contract {

    @Test
    void anEditedFileTakesEffect() throws IOException {
        application.editRoutes(yaml -> yaml + "headgate.consumers.newcomer.api-keys: [" + key + "]\n");

        await().untilAsserted(() -> assertThat(
                        application.get("/api/echo", "X-API-Key", key).body())
                .contains("newcomer"));
    }

    @Test
    void aRefreshedRouteHasItsNewPathAndPolicies() throws IOException {
        assumeTrue(kind.isGateway());
        assertThat(application.statuses(2, "/before", "X-Key", key)).containsExactly(200, 200);

        application.editRoutes(yaml ->
                yaml.replace("[\"Path=/before\"]", "[\"Path=/after\"], metadata.headgate-policies: [attached]"));
        application.post("/actuator/refresh", "{}");

        await().until(() -> application.get("/before").statusCode() == 404);
        assertThat(application.statuses(2, "/after", "X-Key", key)).containsExactly(200, 429);
    }

    @Test
    void aRouteWithNoPathIsKnown() {
        assumeTrue(kind.isGateway());

        assertThat(application.statuses(2, "/any", "X-Route", "yes", "X-Key", key))
                .containsExactly(200, 429);
    }

    @Test
    void aForwardedRequestMeetsTheNextRouteAndPaysNothingTwice() {
        assumeTrue(kind.isGateway());

        assertThat(application.statuses(2, "/alias", under("quota"))).containsExactly(200, 429);
        assertThat(callsLeft()).isEqualTo(2);
    }

    @Test
    void aRefusedConnectionIsNotBilled() {
        assumeTrue(kind.isGateway());

        assertThat(application.get("/dead", under("quota")).statusCode()).isGreaterThanOrEqualTo(500);
        assertThat(callsLeft()).isEqualTo(3);
    }

    @Test
    void aTryThatOutlivesItsCircuitBreakerIsBilledAndHoldsNothing() {
        assumeTrue(kind.isGateway());
        await().until(() -> application.get("/breaker/ok").statusCode() == 200);

        // The MVC gateway answers 500 when the timeout reaches it wrapped in another exception, also without Headgate.
        assertThat(application.get("/breaker/hold", under("quota")).statusCode())
                .isIn(500, 504);
        assertThat(application.get("/breaker/hold", under("permits")).statusCode())
                .isIn(500, 504);
        awaitPermits("inFlight", 0);
        Upstream.release();

        assertThat(callsLeft()).isEqualTo(2);
    }

    @Test
    void theGuardKnowsEachUpstream() {
        assertThat(application
                        .get(kind.isGateway() ? "/stock/ok" : "/api/ok", under("guard"))
                        .body())
                .isEqualTo("ok");

        assertThat(application.get("/actuator/headgate/guard").body())
                .contains(
                        kind.isGateway()
                                ? new String[] {"stock", Upstream.url().replace("http://", "")}
                                : new String[] {"shop"});
    }
}
