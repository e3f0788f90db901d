package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.client.WireMock;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Principals, with a directory that may or may not know them and their groups. */
@ExtendWith(BlockingCallCheck.class)
class LoginsTest {

    private static final String PLANS = """
headgate:
  global-policies: [members]
  client.group-claim: org
  policies:
    members.require-consumer: true
    team.quotas: [{name: calls, selectors: [group], limit: 3, per: month}]
  directory.url: http://127.0.0.1:%d/consumers
""";

    private final WireMockServer accounts =
            new WireMockServer(WireMockConfiguration.options().dynamicPort().bindAddress("127.0.0.1"));
    private final Path file = Programs.scratchFile("usage.db", "");

    /** Stands in for a verified token, whose subject and organisation are in two headers. */
    @Configuration(proxyBeanMethods = false)
    static class Tokens {
        @Bean
        WebFilter login() {
            return (exchange, chain) -> {
                HttpHeaders headers = exchange.getRequest().getHeaders();
                if (headers.getFirst("User") == null) {
                    return chain.filter(exchange);
                }
                Jwt token = Jwt.withTokenValue("t")
                        .header("alg", "none")
                        .subject(headers.getFirst("User"))
                        .claim("org", headers.getOrEmpty("Org"))
                        .build();
                return chain.filter(exchange.mutate()
                        .principal(Mono.just(new JwtAuthenticationToken(token, List.of())))
                        .build());
            };
        }
    }

    @BeforeEach
    void startDirectory() {
        accounts.start();
        Upstreams.reset();
    }

    @AfterEach
    void stopDirectory() {
        accounts.stop();
    }

    private Gateway start() {
        return PlanGateways.start(null, file, PLANS.formatted(accounts.port()), Tokens.class);
    }

    private void answer(String query, ResponseDefinitionBuilder response) {
        accounts.stubFor(WireMock.get("/consumers?" + query).willReturn(response));
        PlanGateways.NANOS.addAndGet(Duration.ofMinutes(2).toNanos());
    }

    private void enrol(String query, String json) {
        answer(query, WireMock.ok(json.replace('\'', '"')));
    }

    @Test
    void anOrganisationsTokensAndKeysShareOneQuotaAndADirectoryOfKeysLocksNoTokenOut() {
        enrol("group=acme", "{'name': 'acme', 'policies': ['team']}");
        enrol("key-sha256=" + Sha256.hex("one"), "{'name': 'ci', 'group': 'acme'}");
        enrol("key-sha256=" + Sha256.hex("two"), "{'name': 'batch', 'group': 'acme'}");
        answer("principal=ann", WireMock.badRequest());
        try (Gateway gateway = start()) {
            assertThat(IntStream.range(0, 3)
                            .mapToLong(round -> gateway.admitted(1, "/x", "User", "ann", "Org", "acme")
                                    + gateway.admitted(1, "/x", "X-API-Key", "one")
                                    + gateway.admitted(1, "/x", "X-API-Key", "two")))
                    .containsExactly(3L, 0L, 0L);
            assertThat(gateway.admitted(5, "/x", "User", "bob", "Org", "unheard-of"))
                    .isEqualTo(5);
            assertThat(gateway.endpoint("/reports/usage").each("usage", "key")).containsExactly("acme");
        }
    }

    @Test
    void aTrialThatEndsGets403AlsoAfterARestartUnlessAKnownGroupCoversIt() {
        enrol("principal=ann", "{'name': 'ann', 'policies': ['team']}");
        enrol("group=acme", "{'name': 'acme'}");
        enrol("group=gone", "{'name': 'gone', 'expires': '2020-01-01T00:00:00Z'}");
        PlanGateways.CLOCK.set("2027-02-10T00:00:00Z");
        try (Gateway gateway = start()) {
            assertThat(gateway.get("/x", "User", "ann").status()).isEqualTo(200);
            answer("principal=ann", WireMock.notFound());
            await().until(() -> gateway.get("/x", "User", "ann").status() == 403);
        }
        try (Gateway gateway = start()) {
            assertThat(Stream.of("unheard-of", "gone", "acme")
                            .map(org ->
                                    gateway.get("/x", "User", "ann", "Org", org).status()))
                    .containsExactly(403, 403, 200);
        }
    }
}
