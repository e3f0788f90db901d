package io.github.headgate.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of limit, with the same YAML. */
class LimitsTest extends Contract {

    @Test
    void aRateLimitRefusesWithItsHeadersAndAProblem() {
        assertThat(header(application.get("/api/ok", under("rate")), "X-RateLimit-Remaining"))
                .isEqualTo("1");
        assertThat(header(application.get("/api/async/ok", under("rate")), "X-RateLimit-Remaining"))
                .isEqualTo("0");

        HttpResponse<String> refusal = application.get("/api/ok", under("rate"));

        assertThat(refusal.statusCode()).isEqualTo(429);
        assertThat(header(refusal, "Content-Type")).isEqualTo("application/problem+json");
        assertThat(header(refusal, "Retry-After")).matches("1\\d{3}");
        assertThat(refusal.body()).contains("\"policy\":\"rate\"");
        assertThat(application.log()).containsOnlyOnce("Heard of rate for " + key);
    }

    @Test
    void anErrorAndItsPagePayOnce() {
        HttpResponse<String> error = application.get("/api/fail", under("rate"));

        assertThat(error.statusCode()).isEqualTo(500);
        assertThat(application.statuses(2, "/api/fail", under("rate"))).containsExactly(500, 429);
        assertThat(application.statuses(2, "/api/fail", under("places"))).containsExactly(500, 500);
    }

    @Test
    void whatIsNotFoundIsLimitedButNotBilled() {
        assertThat(application.statuses(3, "/missing", under("rate"))).containsExactly(404, 404, 429);
        assertThat(application.statuses(4, "/missing", under("quota"))).containsOnly(404);
        assertThat(application.statuses(4, "/api/ok", under("quota"))).containsExactly(200, 200, 200, 429);
    }

    @Test
    void theActuatorIsExempt() {
        assertThat(application.statuses(3, "/actuator/health", under("rate"))).containsOnly(200);
    }

    @Test
    void aRouteHasItsOwnPoliciesAndVariables() {
        assertThat(application.statuses(2, "/attached", "X-Key", key)).containsExactly(200, 429);
        assertThat(application.statuses(2, "/tenants/" + key)).containsExactly(200, 429);
        assertThat(application.statuses(1, "/tenants/other-" + key)).containsExactly(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"user\":\"NAME\"}", "user=NAME"})
    void aBodyIsReadForItsKeyAndStillArrivesWhole(String body) {
        assertThat(application.post("/api/echo", body, under("by-field")).body())
                .isEqualTo("/echo [] " + body);
        assertThat(application.post("/api/echo", body, under("by-field")).statusCode())
                .isEqualTo(429);
        assertThat(application
                        .post("/api/echo", body.replace("NAME", "other"), under("by-field"))
                        .statusCode())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"by-field", "trial", "guard"})
    void aLargeBodyArrivesWhole(String policy) {
        String body = "{\"text\":\"" + "0123456789".repeat(20_000) + "\",\"user\":\"a\"}";

        assertThat(application.post("/api/echo", body, under(policy)).body().equals("/echo [] " + body))
                .isTrue();
    }

    @Test
    void aDryRunJudgesABodyThatItOnlyWatches() {
        Supplier<Object> wouldReject = () -> application.figure("/headgate/trial", "wouldReject");
        int before = (int) wouldReject.get();

        for (int i = 0; i < 2; i++) {
            assertThat(application
                            .post("/api/echo", "{\"user\":\"a\"}", under("trial"))
                            .statusCode())
                    .isEqualTo(200);
        }

        await().untilAsserted(() -> assertThat(wouldReject.get()).isEqualTo(before + 1));
    }

    @Test
    void aStreamIsChargedTheTokensThatItReports() {
        String chat =
                "{\"model\":\"m\",\"stream\":true,\"max_tokens\":5000,\"messages\":[{\"role\":\"user\",\"content\":\"Hi\"}]}";

        String stream =
                application.post("/api/chat/completions", chat, under("tokens")).body();

        assertThat(stream).contains("Hi", "[DONE]");
        // A gateway has asked for the usage, and keeps it from the client that did not.
        assertThat(stream.contains("usage")).isEqualTo(!kind.isGateway());
        assertThat(application.get("/quota", under("tokens")).body()).contains("\"used\":777");
    }

    @Test
    void retryAfterTightensAnAdaptiveLimit() {
        assertThat(application.get("/api/busy", under("signals")).statusCode()).isEqualTo(503);

        assertThat(application.figure("/headgate/signals", "backoffSeconds")).isEqualTo(1);
    }

    @Test
    void limitsSeeFailedLoginsAndThePrincipal() throws IOException {
        List<Integer> guesses = new ArrayList<>();
        for (String password : List.of("wrong", "wrong", "wrong", "right")) {
            guesses.add(application.statusFrom(
                    "127.0.0.9",
                    "/secure/ok",
                    under(
                            "by-login",
                            "Authorization",
                            basic("ann", password),
                            "X-Forwarded-For",
                            "192.0.2." + guesses.size())));
        }

        assertThat(guesses).containsExactly(401, 401, 429, 429);
        assertThat(application.statuses(3, "/secure/ok", under("by-login", "Authorization", basic(key, "right"))))
                .containsExactly(200, 200, 429);
        assertThat(application.statuses(
                        1, "/secure/ok", under("by-login", "Authorization", basic("other" + key, "right"))))
                .containsExactly(200);
    }

    private static String basic(String user, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    @Test
    void theDirectoryNamesTheConsumerAndAClientCannot() {
        assertThat(application
                        .get("/api/echo", "X-API-Key", "acme-key", "X-Consumer", "forged")
                        .body())
                .isEqualTo("/echo [acme] ");
        assertThat(application.get("/api/echo", "X-Consumer", "forged").body()).isEqualTo("/echo [] ");
    }

    @Test
    void anotherServletIsLimitedToo() {
        assumeTrue(kind.isServlet());

        assertThat(application
                        .get("/other/page", under("rate", "X-Tenant", "t"))
                        .body())
                .isEqualTo("allowed t");
        assertThat(application.statuses(2, "/other/page", under("rate"))).containsExactly(200, 429);
    }
}
