package io.github.headgate.http.bypass;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.http.Upstreams;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No other way to write a path, a method or a key escapes a limit. */
class SpellingTest extends SharedGateway {

    /** On a bare socket, since a client library would tidy the path. */
    private static int send(String requestLine, String... headers) throws IOException {
        try (Raw client = new Raw(GATEWAY.port, "127.0.0.1", requestLine, headers)) {
            return client.status();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/a//login",
                "/a/./login",
                "/a/x/../login",
                "/a/%6cogin",
                "/a/login;x=1",
                "/a/x/..;/login",
                "/a/x/%2e%2E/login",
                "/a/x%2f..%2flogin",
                "/a/x%5c..%5clogin",
                "/a/login//",
                "/a/login/.",
                "/a/x//../login",
                "/b/../a/login",
                "/a/LOGIN",
                "/b/../A/Login",
                "/a/../login"
            })
    void i5ALimitHoldsIfAnyReadingOfThePathMatches(String path) throws IOException {
        policy("when.paths: [/a/login], " + limit("ip", 1));
        GATEWAY.get("/a/login");

        assertThat(send("GET " + path)).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a/logins", "/a//other", "/a/login/x", "/a/x%2flogin", "/a/..login"})
    void anotherResourceIsLeftAlone(String path) throws IOException {
        policy("when.paths: [/a/login], " + limit("ip", 1));
        GATEWAY.get("/a/login");

        assertThat(send("GET " + path)).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "/a/health/../orders, 429",
        "/a/health/%2e%2e/orders, 429",
        "/a/health/..;/orders, 429",
        "/a/health/x%2F..%2F..%2Forders, 429",
        "/a/HEALTH/ready, 429",
        "/a/health/ready, 200",
        "/a/health//ready;v=1, 200",
        "/a/health/x/../ready, 200"
    })
    void i5AnExemptionAReplacementAndAPriorityNeedEveryReading(String path, int status) throws IOException {
        policy("unless.paths: [/a/health/**], " + limit("ip", 1));
        GATEWAY.get("/a");
        assertThat(send("GET " + path)).isEqualTo(status);

        policy(
                limit("ip", 1),
                "policies.lift: {when.paths: [/a/health/**], replaces: [p]}",
                "routes.a.policies: [lift]");
        GATEWAY.get("/a");
        assertThat(send("GET " + path)).isEqualTo(status);

        policy(
                "concurrency: {algorithm: fixed, initial-limit: 1, scope: policy}",
                "policies.vip: {when.paths: [/a/health/**], priority: critical}",
                "routes.a.policies: [vip]");
        CompletableFuture<Reply> held = Gateway.begin(GATEWAY.request("/live/hold"));
        Upstreams.awaitHeld(1);
        assertThat(send("GET " + path)).isEqualTo(status == 200 ? 200 : 503);
        Upstreams.release();
        held.join();
    }

    @Test
    void ignoreCaseExtendsAnExemptionToEveryCase() {
        policy("unless: {paths: [/a/health], ignore-case: true}, " + limit("ip", 1));

        assertThat(Stream.of("/a", "/a/HeaLth", "/a/other")
                        .map(path -> GATEWAY.get(path).status()))
                .containsExactly(200, 200, 429);
    }

    @ParameterizedTest
    @CsvSource({
        "/b/../a/login, 429",
        "/b/%2e%2e/a/login, 429",
        "/b/..;/a/login, 429",
        "/b/x%2f..%2f..%2fa, 429",
        "/b/../rewritten, 429",
        "/Outer/Inner/login, 429",
        "/outer/INNER/login, 429",
        "/outer//inner/login, 429",
        "/outer/x/../inner/login, 429",
        "/outer/inner%2Flogin, 429",
        "/outer/other, 200",
        "/outer/x/../other, 200",
        "/b/x/../y, 200",
        "/b/A, 200",
        "/live/../a/login, 200"
    })
    void i5ARoutesLimitHoldsForAPathThatAnotherRouteTakesToTheSameServer(String path, int status) throws IOException {
        GATEWAY.run("headgate: {routes: {a.policies: [p], inner.policies: [p]}, policies.p: {" + limit("ip", 1) + "}}");
        GATEWAY.get("/a/login");

        assertThat(send("GET " + path)).isEqualTo(status);
    }

    @Test
    void i5ARouteGrantsNothingToAPathThatMayNotBeItsOwn() throws IOException {
        policy(limit("ip", 1), "policies.lift.replaces: [p]", "routes.inner.policies: [lift]");
        GATEWAY.get("/a");

        assertThat(List.of(
                        send("GET /outer/inner/x"),
                        send("GET /outer/inner/x/../y"),
                        send("GET /outer/inner/../../a"),
                        send("GET /outer/INNER/x")))
                .containsExactly(200, 200, 429, 429);
    }

    @Test
    void i5HeadCountsAsGetForALimitButNotForAnExemption() throws IOException {
        policy("when.methods: [GET], " + limit("ip", 1));
        assertThat(List.of(send("GET /a"), send("HEAD /a"), send("DELETE /a"))).containsExactly(200, 429, 200);

        policy("unless.methods: [GET], " + limit("ip", 1));
        assertThat(List.of(send("HEAD /a"), send("HEAD /a"), send("GET /a"))).containsExactly(200, 429, 200);
    }

    @Test
    void aPathVariableThatDotsMakeMeaninglessGivesNoFreshBudget() throws IOException {
        policy(limit("'path-variable:tenant'", 1));

        assertThat(List.of(send("GET /tenants/x1/../acme"), send("GET /tenants/x2/../acme")))
                .containsExactly(200, 429);
    }

    @Test
    void anEncodedSlashInAPathVariableGivesNoFreshBudget() throws IOException {
        policy(limit("'path-variable:tenant'", 1));

        assertThat(List.of(
                        send("GET /tenants/acme/1"),
                        send("GET /tenants/acme%2F%2F1"),
                        send("GET /tenants/%5Cacme%5C2"),
                        send("GET /tenants/other%2F1")))
                .containsExactly(200, 429, 429, 200);
    }

    @Test
    void ignoreCaseMakesOneKeyOfAValuesSpellingsAndKeepsWhatWasSpent() {
        String rule =
                "headgate: {global-policies: [p], reveal: ['query:email'], policies.p.rate-limits: [{selectors: ['query:email'],"
                        + " ignore-case: %s, windows: [{requests: 1, per: 1m}]}]}";
        GATEWAY.run(rule.formatted(false));
        assertThat(GATEWAY.get("/a?email=user@example.com").status()).isEqualTo(200);

        GATEWAY.reload(rule.formatted(true));

        assertThat(GATEWAY.get("/a?email=User@Example.com%20").status()).isEqualTo(429);
        assertThat(GATEWAY.get("/a?email=u%C5%BFer@example.com").status()).isEqualTo(429);
        assertThat(GATEWAY.get("/a?email=OTHER@example.com").status()).isEqualTo(200);
        assertThat(GATEWAY.endpoint("/p").each("keys", "key"))
                .containsExactlyInAnyOrder("user@example.com", "other@example.com");
    }

    @Test
    void aCookieIsAKeyWhateverStandsBesideItAndIsNeverShown() {
        policy(limit("'cookie:sid'", 1));

        assertThat(Stream.of(
                                "sid=s3cr3t",
                                "theme=dark; sid=s3cr3t",
                                "sid=\"s3cr3t\"",
                                "sid=other",
                                "SID=s3cr3t",
                                "theme=light")
                        .map(cookies -> GATEWAY.get("/a", "Cookie", cookies).status()))
                .containsExactly(200, 429, 429, 200, 200, 429);
        assertThat(GATEWAY.endpoint("/p").body()).contains("cookie:sid").doesNotContain("s3cr3t");
    }

    @Test
    void consumerIsCredentialWithTheSameBudgets() {
        String rule = "headgate: {global-policies: [p], consumers.acme.api-keys: [k], policies.p: {%s}}";
        GATEWAY.run(rule.formatted(limit("credential", 1)));
        GATEWAY.get("/a", "X-API-Key", "k");

        GATEWAY.reload(rule.formatted(limit("Consumer", 1)));

        assertThat(GATEWAY.get("/a", "X-API-Key", "k").status()).isEqualTo(429);
        assertThat(GATEWAY.get("/a").status()).isEqualTo(200);
    }
}
