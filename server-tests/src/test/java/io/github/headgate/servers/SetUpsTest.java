package io.github.headgate.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.servers.app.RoutesInCode;
import io.github.headgate.spi.Limited;
import io.github.headgate.testing.Ports;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** What takes several applications, or one with a set-up of its own. */
@Tag("slow")
class SetUpsTest {

    @Test
    void allFourShareOneBudgetThroughRedis() {
        List<Integer> statuses = Stream.of(
                        Kind.WEBFLUX_GATEWAY, Kind.MVC_GATEWAY, Kind.MVC_SERVICE, Kind.WEBFLUX_SERVICE)
                .map(Application::of)
                .flatMap(application ->
                        application.statuses(2, "/api/ok", "X-Policy", "shared", "X-Key", "all").stream())
                .toList();

        assertThat(statuses).containsExactly(200, 200, 200, 200, 200, 429, 429, 429);
        await().untilAsserted(() -> assertThat(Application.of(Kind.WEBFLUX_SERVICE)
                        .get("/actuator/headgate/reports/fleet")
                        .body())
                .contains("\"sameApplication\":false", "\"sameConfiguration\":true"));
    }

    @Test
    void anMvcGatewayWithRoutesInCodeAContextPathAManagementPortAndApachesClient() throws Exception {
        int management = Ports.free();
        try (Application gateway = new Application(
                        Kind.MVC_GATEWAY,
                        Kind.MVC_GATEWAY.lacks,
                        RoutesInCode.class,
                        "--server.servlet.context-path=/shop",
                        "--management.server.port=" + management,
                        "--headgate.routes.coded.policies=attached",
                        "--headgate.routes.[/nameless].policies=rate")
                .started()) {
            assertThat(gateway.statuses(2, "/shop/coded", "X-Key", "a")).containsExactly(200, 429);
            assertThat(gateway.statuses(3, "/shop/nameless", "X-Key", "a")).containsOnly(200);

            // That client repeats a 503 by itself. The customer has still made one call.
            int before = Upstream.BUSY_ANSWERS.get();
            assertThat(gateway.get("/shop/api/busy", "X-Policy", "quota", "X-Key", "a")
                            .statusCode())
                    .isEqualTo(503);
            assertThat(Upstream.BUSY_ANSWERS.get() - before).isEqualTo(2);
            assertThat(gateway.get("/shop/quota", "X-Policy", "quota", "X-Key", "a")
                            .body())
                    .contains("\"used\":1");
            assertThat(gateway.log()).contains("Apache HttpClient").doesNotContain("unknown route 'coded'");

            URI csv = URI.create("http://127.0.0.1:" + management + "/actuator/headgate/reports/usage?format=csv");
            try (InputStream report = csv.toURL().openStream()) {
                assertThat(new String(report.readAllBytes(), UTF_8)).startsWith("quota,key,");
            }
        }
    }

    @Test
    void whatAServiceCannotHonourStopsItsStart() {
        try (Application service = new Application(
                Kind.MVC_SERVICE,
                Application.APACHE_CLIENT,
                Mistaken.class,
                "--headgate.filter-order=5",
                "--headgate.migrate-request-rate-limiter=true",
                "--headgate.policies.guard.concurrency.steer=true")) {
            assertThat(service.failure())
                    .contains(
                            "headgate.filter-order",
                            "headgate.migrate-request-rate-limiter",
                            "concurrency.steer",
                            "this is a servlet service")
                    .contains("@Limited on " + Mistaken.class.getName() + ".page", "'attached'");
        }
    }

    @Test
    void anAnnotationThatNoRequestWouldMeetStopsTheStart() {
        try (Application service =
                        new Application(Kind.WEBFLUX_SERVICE, Application.APACHE_CLIENT, NoController.class);
                Application gateway = new Application(Kind.MVC_GATEWAY, Application.APACHE_CLIENT, Mistaken.class)) {
            assertThat(service.failure())
                    .contains("@Limited on " + NoController.class.getName(), "No request meets this");
            assertThat(gateway.failure())
                    .contains("@Limited on " + Mistaken.class.getName(), "a controller is no route");
        }
    }

    @Limited("attached")
    public static class NoController {}

    @RestController
    public static class Mistaken {

        @Limited("atached")
        @GetMapping("/page")
        String page() {
            return "page";
        }
    }
}
