package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Ports;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.SecurityWebFiltersOrder;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** The page behind Spring Security with a login form and CSRF protection, and on a gateway that only lets it read. */
class SecuredPageTest extends PageCases {

    @Configuration(proxyBeanMethods = false)
    static class Login {

        static volatile boolean expired;

        @Bean
        SecurityWebFilterChain chain(ServerHttpSecurity http) {
            return http.authorizeExchange(rules -> rules.pathMatchers("/actuator/**")
                            .authenticated()
                            .anyExchange()
                            .permitAll())
                    .formLogin(Customizer.withDefaults())
                    .addFilterBefore(
                            (exchange, chain) -> {
                                if (!expired) {
                                    return chain.filter(exchange);
                                }
                                exchange.getResponse().setStatusCode(HttpStatus.UNAUTHORIZED);
                                return exchange.getResponse().setComplete();
                            },
                            SecurityWebFiltersOrder.FIRST)
                    .build();
        }

        @Bean
        MapReactiveUserDetailsService users() {
            return new MapReactiveUserDetailsService(
                    User.withUsername("on-call").password("{noop}pw").build());
        }
    }

    @Test
    void anOperatorWhoIsSignedInActsUnderTheirNameAndAnotherSiteCannot() {
        Gateway gateway = Gateway.startWith(
                Gateway.Part.SECURITY,
                OperatorGateways.surroundings() + OperatorGateways.WRITABLE,
                policy(limit("ip", 9, "1h")),
                Login.class);
        try (gateway;
                Logs logs = new Logs()) {
            page.open(gateway);
            page.browser().driver().findElement(By.name("username")).sendKeys("on-call", Keys.TAB, "pw", Keys.ENTER);

            page.press("override-actions", "Ban a client");
            page.type("acme", Keys.TAB, Keys.TAB, "unpaid", Keys.ENTER);
            page.confirm("Every request from acme", "on-call banned acme");
            logs.awaitLine("on-call banned acme for 1 h. Reason: unpaid");
            page.awaitText("#overrides", "on-call");
            assertThat(gateway.get("/a", OperatorGateways.ACME).status()).isEqualTo(403);
            assertThat(endTheBanFromThisPage(gateway, "cors"))
                    .as("with no token")
                    .isEqualTo(403L);

            // Another port of one host shares its cookies, which is the worst case.
            Upstreams.answer(WireMock.aResponse()
                    .withHeader("Content-Type", "text/html")
                    .withBody("<iframe src='http://127.0.0.1:" + gateway.port + "/actuator/headgate'></iframe>"));
            page.browser().driver().get(Upstreams.mock());
            endTheBanFromThisPage(gateway, "cors");
            endTheBanFromThisPage(gateway, "no-cors");
            assertThat(gateway.get("/a", OperatorGateways.ACME).status()).isEqualTo(403);

            page.open(gateway);
            page.awaitText("#overrides", "acme");
            Login.expired = true;
            page.awaitText("#alert", "not signed in (401)");
            Login.expired = false;
            page.browser().driver().manage().deleteAllCookies();
            page.awaitText("#alert", "not signed in any more");
        }
    }

    private static Object endTheBanFromThisPage(Gateway gateway, String mode) {
        return page.run("""
                return fetch('http://127.0.0.1:%d/actuator/headgate/overrides/ban', {method: 'POST', mode: '%s', credentials: 'include',
                    headers: {'Content-Type': 'application/json'}, body: '{"consumer": "acme", "duration": "0s"}'})
                  .then(answer => answer.status, () => 0)
                """.formatted(gateway.port, mode));
    }

    @Test
    void inAFrameThePageOnlyReads() {
        LocalGateway.GATEWAY.run(policy(limit("ip", 9, "1h")));
        Upstreams.answer(WireMock.aResponse()
                .withHeader("Content-Type", "text/html")
                .withBody("<iframe src='http://127.0.0.1:" + LocalGateway.GATEWAY.port
                        + "/actuator/headgate'></iframe>"));
        page.browser().driver().get(Upstreams.mock());
        page.browser().driver().switchTo().frame(0);

        page.awaitText("#read-only", "In a frame this page only reads");
        page.awaitText("#chosen", "p");
        assertThat(page.browser().text("main")).doesNotContain("Ban a client", "Pin the factor");
    }

    @Test
    void aReadOnlyPageOnAManagementPortLooksUpAPastedKeyAndSaysHowToAllowMore() {
        int port = Ports.free();
        try (Gateway gateway = Gateway.start(
                OperatorGateways.surroundings() + "management.server: {port: " + port + ", base-path: /ops}",
                policy(limit("consumer", 9, "1h")))) {
            page.browser().emulate(1366, 400, "light");
            page.browser().driver().get("http://127.0.0.1:" + port + "/ops/actuator/headgate");
            assertThat(page.awaitText("main", "management.endpoint.headgate.access: unrestricted"))
                    .doesNotContain("Ban a client");

            assertThat(linesLoggedAtTraceLevelDuring(() -> {
                        page.browser()
                                .driver()
                                .findElement(By.name("request"))
                                .sendKeys("curl h/a/1?key=acme-key -H 'X-API-Key: acme-key'", Keys.TAB, Keys.ENTER);
                        page.awaitText("#explanation", "Consumer acme", "Route a");
                    }))
                    .anyMatch(line -> line.contains("reports/explain"))
                    .noneMatch(line -> line.contains("acme-key"));
            assertThat(page.run("return location.href + performance.getEntries().map(entry => entry.name)")
                            .toString())
                    .contains("explain")
                    .doesNotContain("acme-key");
            assertThat(page.run(
                                    "return fetch(location.href + '/p/dry-run', {method: 'POST'}).then(answer => answer.text())")
                            .toString())
                    .contains("405", "unrestricted");
            assertThat(gateway.post("/actuator/headgate/reports/explain", "{}").status())
                    .as("on the main port")
                    .isEqualTo(404);
            page.run("scrollTo(0, document.body.scrollHeight)");
        }

        page.awaitText("#alert", "The gateway cannot be reached. These figures are from");
        assertThat(page.run("return scrollY > 200 && document.elementFromPoint(200, 10).id"))
                .isEqualTo("alert");
    }

    private static List<String> linesLoggedAtTraceLevelDuring(Runnable step) {
        try (Logs logs = new Logs("org.springframework", Level.TRACE)) {
            step.run();
            return logs.with("");
        }
    }
}
