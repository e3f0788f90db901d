package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.act;
import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds {@code explain} against the request itself, sent right after it, under generated policies. */
@Tag("slow")
class ExplainAgreementTest {

    private static final Gateway GATEWAY = LocalGateway.GATEWAY;
    private static final List<String> SELECTORS = List.of(
            "ip",
            "consumer",
            "route",
            "service",
            "method",
            "'header:X-Tenant'",
            "'query:q'",
            "'cookie:c'",
            "'path-variable:tenant'");
    private static final List<String> CONDITIONS = List.of(
            "methods: [POST]",
            "methods: [GET]",
            "paths: ['/a/**']",
            "paths: ['/*/x']",
            "cidrs: [10.0.0.0/31]",
            "headers.X-Tenant: [t1]",
            "consumers: [acme]",
            "authenticated: false");

    private final Random random = new Random(15);

    private record Sent(String method, String path, String address, List<String> headers) {

        Reply send() {
            HttpRequest.Builder request =
                    GATEWAY.request(path, fromAddress(address)).method(method, HttpRequest.BodyPublishers.noBody());
            headers.forEach(header -> request.header(header.split(": ", 2)[0], header.split(": ", 2)[1]));
            return Gateway.begin(request).join();
        }

        Reply explainWhole() {
            return act(
                    GATEWAY,
                    "reports/explain",
                    "{'address': '%s', 'request': '%s %s\\n%s'}"
                            .formatted(address, method, path, String.join("\\n", headers)));
        }
    }

    @Test
    void aWholeRequestIsForetoldAndAPartOfOneNeverDisagreesInSilence() {
        Map<Integer, Integer> statuses = new TreeMap<>();
        int partialDisagreements = 0;
        Upstreams.reset();
        for (int round = 0; round < 25; round++) {
            Time.pass(Duration.ofDays(31));
            String yaml = configuration(round);
            GATEWAY.run(yaml);
            for (int step = 0; step < 30; step++) {
                maybeOverride();
                Sent sent = request();
                Reply whole = sent.explainWhole();
                Reply part =
                        GATEWAY.endpoint("/reports/explain?path=" + URLEncoder.encode(sent.path, StandardCharsets.UTF_8)
                                + pick("", "&address=" + sent.address) + pick("", "&method=" + sent.method));
                Reply real = sent.send();

                int status = real.status() == 404 ? 200 : real.status();
                assertThat(statusIn(whole))
                        .as("%s under%n%s%n%s", sent, yaml, whole.body())
                        .isEqualTo(status);
                if (status != 200) {
                    assertThat(whole.json("outcome/policies"))
                            .asInstanceOf(InstanceOfAssertFactories.LIST)
                            .contains(real.json("policy"));
                }
                if (statusIn(part) != status) {
                    partialDisagreements++;
                    assertThat((List<?>) part.json("assumptions"))
                            .as("%s under%n%s%n%s", sent, yaml, part.body())
                            .isNotEmpty();
                }
                statuses.merge(status, 1, Integer::sum);
            }
        }
        assertThat(statuses)
                .containsOnlyKeys(200, 401, 403, 429)
                .allSatisfy((status, count) -> assertThat(count).isGreaterThan(10));
        assertThat(partialDisagreements).isGreaterThan(10);
    }

    @Test
    void aRequestThatIsDescribedInFullNeedsNoAssumption() {
        GATEWAY.run(policy(limit("ip, consumer", 1, "1h") + ", when.methods: [GET]"));

        assertThat((List<?>) new Sent("GET", "/b/1", "10.0.0.1", List.of("X-API-Key: acme-key"))
                        .explainWhole()
                        .json("assumptions"))
                .isEmpty();
    }

    private static int statusIn(Reply explanation) {
        return (Integer) Objects.requireNonNullElse(explanation.json("outcome/status"), 200);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String configuration(int round) {
        List<String> places = new ArrayList<>(List.of(
                "global-policies",
                "routes.a.policies",
                "routes.writes.policies",
                "routes.tenants.policies",
                "consumers.acme.policies"));
        Collections.shuffle(places, random);
        StringBuilder yaml = new StringBuilder("headgate:\n");
        for (int i = 0; i < places.size(); i++) {
            String selectors = String.join(
                    ", ",
                    SELECTORS.stream().filter(any -> random.nextInt(5) == 0).toList());
            String condition = "{" + CONDITIONS.get(random.nextInt(CONDITIONS.size())) + "}";
            String body = pick(
                            limit(selectors, 1 + random.nextInt(4), "1h"),
                            limit(selectors, 1 + random.nextInt(4), "1h"),
                            "quotas: [{name: q%d-%d, selectors: [%s], limit: 3, per: day}]"
                                    .formatted(round, i, selectors))
                    + pick("", "", ", when: " + condition, ", unless: " + condition)
                    + pick("", "", "", "", "", ", dry-run: true", ", require-consumer: true")
                    + (i > 0 ? pick("", "", ", replaces: [p" + random.nextInt(i) + "]") : "");
            yaml.append("  policies.p%d: {%s}%n  %s: [p%d]%n".formatted(i, body, places.get(i), i));
        }
        return yaml.toString();
    }

    private void maybeOverride() {
        String client = pick("'address': '10.0.0." + random.nextInt(3) + "'", "'consumer': 'acme'")
                + ", 'duration': '1h', 'reason': 'x'";
        switch (random.nextInt(40)) {
            case 0 -> act(GATEWAY, "overrides/ban", "{" + client + "}");
            case 1, 2 -> act(GATEWAY, "overrides/boost", "{'factor': " + pick("0.5", "2") + ", " + client + "}");
            case 3 -> act(GATEWAY, "p" + random.nextInt(5) + "/pin", "{'factor': 0.5}");
            case 4 -> act(GATEWAY, "p" + random.nextInt(5) + "/dry-run", "{}");
            case 5, 6 -> Time.pass(Duration.ofMinutes(20));
            default -> {}
        }
    }

    private Sent request() {
        return new Sent(
                pick("GET", "GET", "POST"),
                pick("/a/x", "/a/y", "/a/../a/x", "/b/x", "/tenants/t1/x", "/tenants/t2/x", "/nowhere")
                        + pick("", "", "?q=1"),
                "10.0.0." + random.nextInt(3),
                Stream.of(
                                pick("", "X-API-Key: acme-key", "X-API-Key: unknown"),
                                pick("", "X-Tenant: t1"),
                                pick("", "", "Cookie: b=1; c=2"))
                        .filter(header -> !header.isEmpty())
                        .toList());
    }
}
