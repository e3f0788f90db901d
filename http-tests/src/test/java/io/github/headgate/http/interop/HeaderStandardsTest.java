package io.github.headgate.http.interop;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Reply;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.http.Upstreams;
import io.github.headgate.internal.generation.Generations;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Headgate reads and writes agrees with the standards and with what real peers send. */
class HeaderStandardsTest extends SharedGateway {

    @Test
    void r8AGrpcWebRefusalIsReadableFromAnotherOrigin() {
        policy(limit("ip", 1));
        GATEWAY.get("/a");

        Reply refusal =
                GATEWAY.get("/a", "Origin", "https://app.example", "Content-Type", "application/grpc-web+proto");

        assertThat(refusal.header("grpc-status")).isEqualTo("8");
        assertThat(refusal.header("Access-Control-Expose-Headers"))
                .contains("grpc-status", "grpc-message", "Retry-After");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            retry-after, rate-limit | 2    | 2
            rate-limit              | 2    | 2
            retry-after, rate-limit | 0    | 0
            retry-after, rate-limit | soon | 250
            """)
    void a6RetryAfterHasPrecedenceOverTheQuotasReset(String signals, String retryAfter, int pause) {
        policy(limit("ip", 100) + ", adaptive.origin-signals: [" + signals + "]");
        Upstreams.answer(aResponse()
                .withStatus(429)
                .withHeader("Retry-After", retryAfter)
                .withHeader("RateLimit", "\"day\";r=0;t=250"));

        GATEWAY.get("/a");

        assertThat(GATEWAY.figure("backoffSeconds")).isEqualTo(pause);
    }

    @Test
    void r8ViolatedPoliciesAreNamedAsInTheIetfFields() {
        policy(
                "rate-limits: [{selectors: [ip], windows: [{requests: 1, per: 1m}, {requests: 9, per: 1h}]}]",
                "response.headers: [ietf]",
                "policies.lone: {" + limit("ip", 1) + "}",
                "routes.a.policies: [lone]");
        GATEWAY.get("/a");

        Reply refusal = GATEWAY.get("/a");

        assertThat(refusal.json("violated-policies")).isEqualTo(List.of("lone", "p.1"));
        assertThat(refusal.header("RateLimit-Policy")).contains("\"lone\";", "\"p.1\";");
        assertThat(refusal.json("policy")).isEqualTo("lone");
    }

    @ParameterizedTest
    @CsvSource({"429, 0, 0 of 60", "429, 7, 7 of 60", "403, 0, 0 of 60", "404, 7, 99 of 100", "200, 0, 99 of 100"})
    void r7AnUpstreamThatRefusesKeepsItsOwnFigures(int status, String remaining, String seen) {
        policy(limit("ip", 100));
        Upstreams.answer(aResponse()
                .withStatus(status)
                .withHeader("X-RateLimit-Remaining", remaining)
                .withHeader("X-RateLimit-Limit", "60"));

        Reply reply = GATEWAY.get("/a");

        assertThat(reply.header("X-RateLimit-Remaining") + " of " + reply.header("X-RateLimit-Limit"))
                .isEqualTo(seen);
    }

    @Test
    void i1BehindGooglesBalancerItsPublicAddressIsTrustedToo() {
        policy(limit("ip", 1), "client.trusted-proxies: [127.0.0.1, 203.0.113.80]");

        assertThat(Stream.of("192.0.2.1", "192.0.2.2", "198.51.100.9, 192.0.2.1")
                        .map(sent -> GATEWAY.get("/a", "X-Forwarded-For", sent + ",203.0.113.80")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void aMeterNamesItsUpstreamUnderATagThatPrometheusDoesNotTake() {
        policy("concurrency: {algorithm: fixed}");
        GATEWAY.get("/stock");
        GATEWAY.context.getBean(Generations.class).sweep();

        assertThat(GATEWAY.context
                        .getBean(MeterRegistry.class)
                        .find("headgate.concurrency.limit")
                        .tags("service", "stock", "upstream", "stock")
                        .gauge())
                .isNotNull();
    }
}
