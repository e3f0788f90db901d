package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** A look-up on the page says what a real request gets. */
@Tag("slow")
class LookUpPageTest extends PageCases {

    private static final Gateway GATEWAY = LocalGateway.GATEWAY;

    /** Takes the user's name for the password. */
    static class Login {
        @Bean
        WebFilter login() {
            return (exchange, chain) -> {
                String user = exchange.getRequest().getHeaders().getFirst("X-User");
                if ("wrong".equals(user)) {
                    exchange.getResponse().setStatusCode(HttpStatus.UNAUTHORIZED);
                    return exchange.getResponse().setComplete();
                }
                return chain.filter(
                        user == null
                                ? exchange
                                : exchange.mutate()
                                        .principal(Mono.just(() -> user))
                                        .build());
            };
        }
    }

    @BeforeEach
    void reset() {
        Upstreams.reset();
        Time.pass(Duration.ofDays(31));
    }

    private static void lookUp(Gateway gateway, Map<String, String> fields) {
        page.open(gateway);
        fields.forEach((name, text) ->
                page.browser().driver().findElement(By.name(name)).sendKeys(text));
        page.press("look-up", "Look up");
    }

    @Test
    void aPastedForwardedHeaderNamesTheClient() {
        GATEWAY.run(policy(limit("ip", 1, "1h")));
        GATEWAY.get("/a", fromAddress("203.0.113.40"));

        lookUp(GATEWAY, Map.of("request", "curl -H 'X-Forwarded-For: 10.9.9.9, 203.0.113.40' localhost/a"));

        assertThat(page.awaitText("#explanation", "This request would get 429", "203.0.113.40: wait"))
                .doesNotContain("No address was given");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "curl localhost/b --json '{\"user\": \"ann\", \"max_tokens\": %d}'",
                "curl localhost/b -H 'Content-Length: 3' -H 'content-type: application/json' --data-raw $'{\\n\"user\": \"\\u0061nn\",\\t\"max_tokens\": %d}'",
                "POST /b HTTP/1.1\nContent-Type: application/json\n\n{\"user\": \"ann\",\n\"max_tokens\": %d}"
            })
    void aPastedBodyGivesItsKeyAndItsSize(String request) {
        GATEWAY.run(policy("rate-limits: [{selectors: ['body:user'], charge.tokens: total, windows: [1000/1h]}]"));
        Upstreams.answer(
                WireMock.aResponse().withBody("{\"usage\": {\"prompt_tokens\": 100, \"completion_tokens\": 500}}"));
        GATEWAY.post("/b", "{\"user\": \"ann\"}");
        await().until(() -> GATEWAY.figure("keys/0/remaining") == 400);

        lookUp(GATEWAY, Map.of("request", request.formatted(100)));
        page.awaitText("#explanation", "would pass", "400 tokens");
        lookUp(GATEWAY, Map.of("request", request.formatted(900)));
        page.awaitText("#explanation", "would get 429");
        assertThat(GATEWAY.post("/b", "{\"user\": \"ann\", \"max_tokens\": 900}")
                        .status())
                .isEqualTo(429);

        page.press("findings", "Reset");
        page.confirm("has its whole limit again", "reset key");
        assertThat(GATEWAY.post("/b", "{\"user\": \"ann\", \"max_tokens\": 900}")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void failedLoginsFromItsAddressRefuseAConsumerAndAResetLiftsThat() {
        try (Gateway gateway = Gateway.start(
                OperatorGateways.surroundings() + OperatorGateways.WRITABLE,
                policy(limit("consumer", 2, "1h")),
                Time.class,
                Login.class)) {
            gateway.statuses(2, "/a", "X-User", "wrong");

            lookUp(gateway, Map.of("consumer", "ann", "address", "127.0.0.1"));
            page.awaitText(
                    "#explanation", "This client gets 429 for another 30 min: logins from its address have failed");
            assertThat(gateway.figure("limited")).isZero();
            assertThat(gateway.get("/a", "X-User", "ann").status()).isEqualTo(429);

            page.press("findings", "Reset");
            page.confirm("127.0.0.1", "reset key");
            page.awaitText("#explanation", "Refused lately", "Nothing refuses this client now");
            assertThat(gateway.get("/a", "X-User", "ann").status()).isEqualTo(200);
        }
    }

    @Test
    void eachRouteHasItsOwnOutcome() {
        GATEWAY.run(policy("when.paths: [/b/**, /tenants/blue/**], quotas: [{name: by-route, limit: 1, per: day}]"));
        GATEWAY.get("/b", OperatorGateways.ACME);

        lookUp(GATEWAY, Map.of("consumer", "acme"));

        page.awaitText(
                "#explanation .finding", "429 on route b for", "429 on some paths or methods of route tenants for");
        assertThat(page.browser().text("#routes"))
                .containsPattern("b\\s+429 for")
                .containsPattern("tenants\\s+429 on some paths")
                .containsPattern("a\\s+passes");
        assertThat(Stream.of("/b/1", "/tenants/blue/1", "/tenants/red/1", "/a")
                        .map(path -> GATEWAY.get(path, OperatorGateways.ACME).status()))
                .containsExactly(429, 429, 200, 200);
    }
}
