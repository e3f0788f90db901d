package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of an MVC gateway, and of a service. */
class ServersTest {
    private static final String POLICY = "headgate.policies.one.rate-limits: [{selectors: [ip], windows: [1/1m]}]\n";
    private static final String ORDERS =
            "uri: 'http://orders', predicates: [Path=/orders/**], metadata.headgate-policies: [one]";
    private static final String NAMED =
            "headgate.routes.orders: {paths: [/orders/**], methods: [POST], policies: [one]}\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.cloud.gateway.server.webmvc.routes: [{id: orders, " + ORDERS + "}]",
                "spring.cloud.gateway.server.webmvc.routes-map.orders: {" + ORDERS + "}",
                NAMED,
                NAMED + "spring.mvc.async.request-timeout: 5s"
            })
    void routesAreCheckedAndReplayed(String routes) {
        String log = Run.line("192.0.2.1", "-", 0, "POST /orders/7", 200).repeat(3)
                + Run.line("192.0.2.1", 0).repeat(3);

        assertThat(check(POLICY + routes).out()).contains("Route orders: one", "no warnings");
        assertThat(Run.replay(POLICY + routes, log).keys("one")).containsExactly("192.0.2.1 2/3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"webmvc", "webflux"})
    void aGatewaysRouteTakesNoPaths(String server) {
        Run run = check(
                POLICY + NAMED + "spring.cloud.gateway.server." + server + ".routes: [{id: orders, " + ORDERS + "}]");

        assertThat(run.status()).isOne();
        assertThat(run.out()).contains("headgate.routes.orders.paths", "whose own predicates choose the route");
    }

    @Test
    void aServiceMayAttachAPolicyByAnAnnotation() {
        String file = Run.file("application.yml", POLICY);

        assertThat(Run.of("check", "--strict", file).out()).contains("attached nowhere");
        assertThat(Run.of("check", "--strict", "--service", file).status()).isZero();
    }

    private static Run check(String yaml) {
        return Run.of("check", Run.file("application.yml", yaml));
    }
}
