package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {

    private static final String ANN = "192.0.2.1";
    private static final String BOB = "192.0.2.2";

    @Test
    void refusalsAreCountedByKeyOnTheLogsOwnTime() {
        // Two pass at once, and one more after each 30 seconds.
        String log = Run.line(ANN, 60) + Run.line(ANN, 0).repeat(3) + Run.line(BOB, 5) + Run.line(ANN, 29)
                + Run.line(ANN, 30) + "oops\n";
        Run run = Run.replay("headgate.limit: 2/1m", log);

        assertThat(Stream.of(
                                "/requests",
                                "/skipped",
                                "/refused",
                                "/clients",
                                "/clientsRefused",
                                "/policies/default-limit/refused")
                        .map(run::number))
                .containsExactly(7L, 1L, 2L, 2L, 1L, 2L);
        assertThat(run.keys("default-limit")).containsExactly(ANN + " 2/6");
        assertThat(run.json().at("/policies/default-limit/keys/0").toString())
                .contains("\"first\":\"2026-03-02T00:00:00Z\",\"last\":\"2026-03-02T00:00:29Z\"");
        assertThat(Run.of("replay", "--config", Run.file("a.yml", "headgate.limit: 2/1m"), Run.file("a.log", log))
                        .out())
                .contains(
                        "2 requests (29%) from 1 client (50%) would be refused.",
                        "Skipped 1 unreadable line", "2026-03-02 00:00:29  " + ANN);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{limit: 1/1m, policies.default-limit.dry-run: true}| The dry run default-limit would refuse 2 requests (66%). No live policy",
                "{guard: true}| Nothing was judged",
                "{limit: 1/1m, policies.default-limit.when.paths: [/other]}| Nothing was judged",
                "{limit: 9/1m, guard: true}| No request would be refused."
            })
    void theHeadlineSaysWhatWasJudged(String yaml, String headline) {
        Run run = Run.of(
                "replay",
                "--config",
                Run.file("a.yml", "headgate: " + yaml),
                Run.file("a.log", Run.line(ANN, 0).repeat(3)));

        assertThat(run.out().lines()).element(1).asString().startsWith(headline);
    }

    @Test
    void linesOfOneTimeKeepTheirOrderAcrossFiles() {
        String yaml = Run.file(
                "a.yml",
                "headgate: {global-policies: [all], policies.all.rate-limits: [{selectors: [ip], windows: [1/1m], cost: 1}, {selectors: [], windows: [1/1m]}]}");
        String once = Run.file("once.log", Run.line(ANN, 0));
        String twice = Run.file("twice.log", Run.line(BOB, 0).repeat(2));

        assertThat(Run.of("replay", "--json", "--config", yaml, once, twice).number("/clientsRefused"))
                .isEqualTo(1);
        assertThat(Run.of("replay", "--json", "--config", yaml, twice, once).number("/clientsRefused"))
                .isEqualTo(2);
    }

    /** The table in the guide on what a window admits. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10/1s| 19| 609",
                "{requests: 10, per: 1s, burst: 1}| 10| 600",
                "{requests: 5, per: 1s, burst: 6}| 10| 305",
                "600/1m| 609| 1199",
                "[10/1s, 100/1m]| 19| 199"
            })
    void aFloodGetsTheBurstAndTheRefill(String limit, long inASecond, long inAMinute) {
        for (int seconds : List.of(1, 60)) {
            String log = "time,ip\n"
                    + IntStream.range(0, 1000 * seconds)
                            .mapToObj(millis -> (1772409600000L + millis) + ",192.0.2.1\n")
                            .collect(Collectors.joining());

            assertThat(1000L * seconds
                            - Run.replay("headgate.limit: " + limit, log).number("/refused"))
                    .isEqualTo(seconds == 1 ? inASecond : inAMinute);
        }
    }

    @Test
    void aDryRunIsListedButRefusesNothing() {
        Run run = Run.replay(
                "headgate: {limit: 1/1m, policies.default-limit.dry-run: true}",
                Run.line(ANN, 0).repeat(3));

        assertThat(run.number("/refused")).isZero();
        assertThat(run.keys("default-limit")).containsExactly(ANN + " 2/3");
    }

    @Test
    void aRequestMayWaitForItsTurn() {
        Run run = Run.replay("""
                headgate.global-policies: [p]
                headgate.policies.p.rate-limits:
                  - {selectors: [consumer], windows: [9/1s], charge: {tokens: total}}
                  - {selectors: [ip], windows: [1/1s], max-wait: 2s}
                """, Run.line(ANN, 0).repeat(5) + Run.line(ANN, 1).repeat(2));

        assertThat(run.number("/waited")).isEqualTo(3);
        assertThat(run.keys("p")).containsExactly(ANN + " 3/7");
    }

    @Test
    void aPauseOfDecadesRefillsEveryBucket() {
        String log = LongStream.of(0, 17, 19, 35, 37, 73)
                .mapToObj(years -> Run.line(ANN, years * 365 * 86_400).repeat(2))
                .collect(Collectors.joining());

        assertThat(Run.replay("headgate.limit: 1/1d", log).keys("default-limit"))
                .containsExactly(ANN + " 6/12");
    }

    @Test
    void clientsAreToldApartAsInAGateway() {
        String log = Run.line("2001:db8::1", 0)
                + Run.line("[2001:DB8:0::2]:80", 0)
                + Run.line("/2001:db8:0:0:0:0:0:3:4000", 0)
                + Run.line("Host.Example", 0)
                + Run.line("host.example", 0)
                + Run.line(ANN, "ann b c", 0, "GET /", 200)
                + Run.line(BOB, "ann b c", 0, "GET /", 200)
                + Run.line(BOB, "ann b c", 0, "GET /", 401);
        Run run = Run.replay("headgate.limit: 1/1m", log);

        assertThat(run.keys("default-limit")).containsExactly("2001:db8::/64 2/3", "ann b c 1/2", "host.example 1/2");
        assertThat(run.notJudged()).contains("A name stands in for the IP address of 2 requests");
    }

    @Test
    void aForwardedAddressCountsOnlyBehindATrustedProxy() {
        String log = Stream.of(ANN, BOB, BOB)
                .map(client -> Run.line("10.0.0.1", 0).strip() + " \"-\" \"curl\" \"" + client + "\"\n")
                .collect(Collectors.joining());

        assertThat(Run.replay("headgate.limit: 1/1m", log).keys("default-limit"))
                .containsExactly("10.0.0.1 2/3");
        assertThat(Run.replay("headgate: {limit: 1/1m, client.trusted-proxies: 10.0.0.0/8}", log)
                        .keys("default-limit"))
                .containsExactly(BOB + " 1/2");
    }

    @Test
    void aKeyInTheLogNamesItsOwnerAndIsNeverShown() {
        Run run = Run.replay(
                """
                headgate:
                  consumers.acme: {api-keys: [s3cret-s3cret-s3cret], policies: [p]}
                  policies.p.rate-limits: [{selectors: [consumer], windows: [2/1m]}, {selectors: ["query:token"], windows: [1/1m]}]
                """,
                "time,ip,path,k\n"
                        + Stream.of("s3cret", "s3cret", "b", "c")
                                .map(token -> "1772409600,192.0.2.1,/?token=" + token + ",s3cret-s3cret-s3cret\n")
                                .collect(Collectors.joining()),
                "--column",
                "header:X-API-Key=k");

        assertThat(run.keys("p")).hasSize(2).contains("acme 1/4");
        assertThat(run.out() + run.err()).doesNotContain("s3cret");
    }

    @Test
    void requestsThatNoPolicyTouchesAreLeftAlone() {
        String log = Stream.of("/api/actuator/health", "/elsewhere", "/api/%zz")
                .map(path -> Run.line(ANN, "-", 0, "GET " + path, 200).repeat(2))
                .collect(Collectors.joining());
        String yaml = "headgate.limit: 1/1m\nspring.webflux.base-path: /api\n";

        assertThat(Run.replay(yaml, log).number("/refused")).isZero();
        assertThat(Run.replay(yaml, log).notJudged())
                .contains(
                        "2 requests under the actuator's path",
                        "2 requests outside",
                        "2 requests whose target is no valid URI");
        assertThat(Run.replay(yaml + "management.server.port: 9000", log).number("/refused"))
                .isEqualTo(1);
    }

    @Test
    void aHostMayBeGivenForLinesWithNone() {
        String yaml = """
                spring.cloud.gateway.server.webflux.routes: [{id: a, uri: "http://a", predicates: [Host=**.example.com], metadata.headgate-policies: p}]
                headgate.policies.p.rate-limits: [{selectors: [ip], windows: [1/1m]}]
                """;
        String log = Run.line(ANN, 0).repeat(2);

        assertThat(Run.replay(yaml, log).notJudged()).contains("Host is taken to hold for 2 requests");
        assertThat(Run.replay(yaml, log, "--host", "api.example.com").number("/refused"))
                .isEqualTo(1);
        assertThat(Run.replay(yaml, log, "--host", "example.org").notJudged())
                .contains("2 requests that no route matches");
        assertThat(Run.replay(yaml, ("api.example.com:443 " + Run.line(ANN, 0)).repeat(2), "--host", "example.org")
                        .number("/refused"))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '\'',
            value = {
                "concurrency.algorithm: capacity| Limits on concurrency are left out",
                "in-flight: [{selectors: [ip], limit: 1}]| In-flight limits are left out",
                "require-consumer: true| require-consumer is left out",
                "adaptive.enabled: true, rate-limits: [{selectors: [ip], windows: [9/1s]}]| Adaptive rates stay",
                "rate-limits: [{selectors: [\"claim:tenant\"], windows: [9/1s]}]| no claim:tenant",
                "rate-limits: [{selectors: [\"body:user\"], windows: [9/1s], ignore-case: true}]| no body:user",
                "rate-limits: [{selectors: [\"resolver:keys\"], windows: [9/1s]}]| no resolver:keys",
                "rate-limits: [{selectors: [\"cookie:id\"], windows: [9/1s]}]| the header cookie",
                "rate-limits: [{selectors: [ip], windows: [1/1m], charge.tokens: total}]| charge tokens",
                "quotas: [{name: q, selectors: [ip], limit: 1, per: day, charge.cost-field: a}]| a cost-field are left out",
                "rate-limits: [{selectors: [ip], windows: [9/1s], charge.cost-header: X-Cost}]| no cost-header",
                "when.authorities: admin, rate-limits: [{selectors: [ip], windows: [1/1m]}]| no claims or authorities",
                "when.headers.X-Plan: free, rate-limits: [{selectors: [ip], windows: [1/1m]}]| the header x-plan"
            })
    void whatALogCannotTellIsListed(String policy, String sentence) {
        Run run = Run.replay(
                "headgate: {global-policies: [p], policies.p: {" + policy + "}}",
                Run.line(ANN, 0).repeat(3));

        assertThat(run.number("/refused")).isZero();
        assertThat(run.notJudged().lines())
                .anySatisfy(line -> assertThat(line).contains(sentence).endsWith(": p."));
    }

    @Test
    void mistakesInTheConfigurationAreFindings() {
        Run run = Run.replay("headgate.limit: many", Run.line(ANN, 0));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("headgate.limit");
    }

    @Test
    void aLongRunShowsProgress() {
        AtomicLong seconds = new AtomicLong();
        byte[] log = Run.line(ANN, 0).repeat(5000).getBytes(StandardCharsets.UTF_8);
        String yaml = Run.file("a.yml", "headgate.limit: 1/1m");

        assertThat(Run.withInput(log, () -> seconds.addAndGet(5) * 1_000_000_000, "replay", "--config", yaml, "-")
                        .err())
                .contains("Read 4,096 lines...", "Replayed 4,096 of 5,000 requests...");
        assertThat(Run.withInput(log, () -> 0, "replay", "--config", yaml, "-").err())
                .doesNotContain("...");
    }
}
