package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {

    private static final String ROUTES = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: orders, uri: "http://orders", predicates: [Path=/orders/**]}
            """;

    private static Run check(String yaml, String... options) {
        return Run.of(Stream.concat(Stream.of("check", Run.file("application.yml", yaml)), Stream.of(options))
                .toArray(String[]::new));
    }

    @Test
    void theReadmesTwoLinesPassAStrictCheckWithNoResponseTimeout() {
        Run run = check(ROUTES + "headgate: {limit: 100/1m, guard: true}", "--strict");

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("Route orders: ", "default-guard", "no warnings");
    }

    @Test
    void aRouteDoesNotListWhatItsPolicyReplaces() {
        Run run = check(ROUTES
                + "headgate: {limit: 5/1m, routes.orders.policies: [free], policies.free.replaces: [default-limit]}");

        assertThat(run.out().lines()).contains("Route orders: free", "Any other request: default-limit");
    }

    @Test
    void aSoundFileIsOutlined() {
        Run run = check(ROUTES + """
                headgate:
                  limit: 100 / 1 min
                  routes.orders.policies: [plan]
                  policies.plan:
                    rate-limits: [{selectors: ["resolver:tenants"], windows: [{requests: 5, per: 1500ms, burst: 9}], cost: 2}]
                    quotas: [{name: calls, selectors: [consumer], limit: 1000, per: month}]
                """, "--strict");

        assertThat(run.status()).isZero();
        assertThat(run.out().lines())
                .containsExactly(
                        "Policy plan: 5/1500ms (burst 9) by resolver:tenants at a cost of 2; quota calls of 1000 each month by consumer",
                        "Policy default-limit: 100/1m by consumer",
                        "Route orders: plan, default-limit",
                        "Any other request: default-limit",
                        "Headgate counts in this instance alone (headgate.store: local).",
                        "No mistakes, and no warnings.");
    }

    @Test
    void aChangeThatWouldStartAQuotaAfreshIsAWarning() {
        String yaml = "headgate: {global-policies: [p], policies.p.quotas: [{name: calls, limit: 9, per: month}]}";
        String previous = Programs.scratchFile("previous.yml", yaml).toString();

        assertThat(check(yaml.replace("9", "99"), "--previous", previous).out()).contains("no warnings");
        assertThat(check(yaml.replace("month", "day"), "--previous", previous).out())
                .contains("'calls' starts afresh", "1 warning");
        assertThat(check(yaml.replace("calls", "requests"), "--previous", previous)
                        .out())
                .contains("'requests' starts afresh", "from 'calls'");
    }

    @Test
    void aMisspeltGroupIsAWarningAndAnItemThatOnlySetsACostHasNoStore() {
        String yaml = """
        headgate:
          store: redis
          global-policies: [exports]
          consumers: {team-blue.policies: [team], ann: {api-keys: [k], group: team-blue}}
          policies.team.quotas: [{name: calls, selectors: [group], limit: 9, per: month}]
          policies.exports.quotas: [{name: calls, cost: 2}]
        """;

        assertThat(check(yaml).out()).contains("no warnings").doesNotContain("store: local");
        assertThat(check(yaml.replace("group: team-blue", "group: team-bleu")).out())
                .contains("group 'team-bleu'", "Did you mean 'team-blue'?");
    }

    @Test
    void routesUnderAnOldPrefixAreAWarning() {
        String limit = "headgate.limit: 1/1s\n";

        assertThat(check(limit + ROUTES.replace(".server.webflux", "")).out())
                .contains("Move them to spring.cloud.gateway.server.webflux.routes", "1 warning");
        assertThat(check(limit + ROUTES.replace("server.webflux", "mvc")).out())
                .contains("Move them to spring.cloud.gateway.server.webmvc.routes", "1 warning");
    }

    @Test
    void whatOnlyTheBuildOrAServerHasIsLeftOutAndNamed() {
        String yaml = ROUTES.replace("\"http://orders\"", "@orders.url@") + """
                spring.application.name: @artifactId@
                spring.config.import: "configserver:http://ann:s3cret@config.invalid, optional:vault://"
                headgate: {limit: 1/1s, consumers.ann.api-keys: [a@b@c]}
                """;

        Run run = check(yaml, "--strict");

        assertThat(run.status()).as(run.out() + run.err()).isZero();
        assertThat(run.out())
                .contains("Route orders: default-limit", "@orders.url@", "@artifactId@", "configserver:", "vault:")
                .doesNotContain("s3cret", "@b@");
        assertThat(Run.replay(yaml, Run.line("192.0.2.1", 0)).notJudged()).contains("configserver:");
    }

    @Test
    void mistakesAreThoseOfStartUp() {
        Run run = check("headgate:\n  limit: 100/1M\n  gaurd: true\n");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out())
                .contains("2 mistakes", "headgate.limit = \"100/1M\"", "Did you mean 'guard'?", "application.yml");
    }

    @Test
    void anUndeclaredProxyFailsAsStartUpWouldButDoesNotStopAReplay() {
        String yaml = "headgate.limit: 1/1m\nspring.main.cloud-platform: kubernetes";

        assertThat(check(yaml).status()).isEqualTo(1);
        assertThat(check(yaml).out()).contains("headgate.client.trusted-proxies", "private");
        assertThat(Run.replay(yaml, Run.line("192.0.2.1", 0).repeat(2)).number("/refused"))
                .isOne();
    }

    @Test
    void theStoreIsNamed() {
        String yaml = "headgate.limit: 1/1m\nspring.data.redis.host: redis\n";

        assertThat(check(yaml).out()).contains("this instance alone", "set headgate.store: redis");
        assertThat(check(yaml + "headgate.store: redis").out()).contains("counts in Redis");
    }

    @Test
    void aMisspeltRouteFailsOnlyAStrictCheck() {
        String yaml = ROUTES
                + "headgate: {routes.odrers.policies: [p], policies.p.rate-limits: [{selectors: [ip], windows: [1/1s]}]}";

        assertThat(check(yaml).status()).isZero();
        assertThat(check(yaml).out()).contains("unknown route 'odrers'", "Did you mean 'orders'?", "1 warning");
        assertThat(check(yaml, "--strict").status()).isEqualTo(1);
    }

    @Test
    void profilesAndPlaceholdersWorkAsInAGateway() throws IOException {
        Path file = Programs.scratchFile("application.yml", """
                headgate.limit: ${rate:7}/1m
                ---
                spring.config.activate.on-profile: eu | us
                rate: 8
                """);
        Files.writeString(file.resolveSibling("application-prod.yml"), "rate: 9");

        assertThat(Run.of("check", "--strict", file.toString()).out()).contains("7/1m", "no warnings");
        assertThat(Run.of("check", "--profile", "us", file.toString()).out()).contains("8/1m", "no warnings");
        assertThat(Run.of("check", "--profile", "eu, prod", file.toString()).out())
                .contains("9/1m", "no warnings");
        assertThat(Run.of("check", "--profile", "prd", file.toString()).out()).contains("7/1m", "profile 'prd'");
        assertThat(check("headgate.limit: ${missing}").status()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"a b,c;d[1]*#%20.yml", "policies", "POLICIES.YML", "policies.yml.j2", "${x}.yaml", "größe.yml"})
    void aFileMayHaveAnyName(String name) {
        assumeTrue(Charset.forName(System.getProperty("sun.jnu.encoding"))
                .newEncoder()
                .canEncode(name));

        assertThat(Run.of("check", Run.file(name, "headgate:\n  limit: 3/1s")).out())
                .contains("3/1s by consumer");
    }

    @Test
    void aLaterFileOverridesAnEarlierOne() {
        assertThat(Run.of(
                                "check",
                                Run.file("a.yml", "headgate: {limit: 1/1s, guard: true}"),
                                Run.file("b.properties", "headgate.limit=2/1s\r\n"))
                        .out())
                .contains("2/1s by consumer", "default-guard");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''| No property starts with headgate",
                "spring.headgate.limit: 1/1s| No property starts with headgate",
                "headgate: {enabled: false, limit: 1/1s}| headgate.enabled is false"
            })
    void aFileThatLimitsNothingIsAWarning(String yaml, String warning) {
        Run run = check(yaml, "--strict");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).contains(warning);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{id: a}",
                "{id: a, uri: 'http://a', predicates: [Path]}",
                "{id: a, uri: 'http://a', predicates: ['Path=/{']}",
                "{id: a, uri: 'http://a', order: x}"
            })
    void aRouteThatTheGatewayCannotBuildIsAMistake(String route) {
        Run run = check("spring.cloud.gateway.server.webflux.routes: [" + route + "]");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).contains("routes[0]", "The gateway cannot");
    }

    @Test
    void unreadableInputIsNoFinding() {
        Run broken = check("headgate:\n  consumers.a.api-keys: [s3cret\n  limit: 1/1s");

        assertThat(broken.status()).isEqualTo(2);
        assertThat(broken.err()).contains("line 3", "not valid YAML").doesNotContain("s3cret");
        assertThat(Run.of("check", "nowhere.yml"))
                .isEqualTo(new Run(2, "", "nowhere.yml: there is no such file or directory." + System.lineSeparator()));
        assertThat(Run.of("check", ".").err()).contains("is not a file");
        assertThat(Stream.of(Run.of(), Run.of("check"), Run.of("chek", "a"), Run.of("replay", "a.log")))
                .extracting(Run::status)
                .containsOnly(2);
    }

    @Test
    void nothingThatTheFileNamesIsOpened(@TempDir Path directory) throws IOException {
        try (ServerSocketChannel server =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            server.configureBlocking(false);
            String yaml = """
                    spring.data.redis: {host: 127.0.0.1, port: %d}
                    headgate:
                      store: redis
                      limit: 2/1m
                      directory.url: http://127.0.0.1:%1$d/consumers
                      usage.file: %s
                      policies.default-limit.quotas:
                        - {name: here, selectors: [consumer], limit: 9, per: day, store: local}
                        - {name: shared, selectors: [consumer], limit: 1, per: day}
                    """.formatted(server.socket().getLocalPort(), directory.resolve("usage.db"));

            assertThat(check(yaml, "--strict").status()).isZero();
            assertThat(Run.replay(
                                    yaml,
                                    Run.line("192.0.2.1", "ann", 0, "GET /", 200)
                                            .repeat(3))
                            .keys("default-limit"))
                    .containsExactly("ann 2/3");
            assertThat(server.accept()).isNull();
            assertThat(directory).isEmptyDirectory();
        }
    }
}
