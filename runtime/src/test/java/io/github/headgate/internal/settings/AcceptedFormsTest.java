package io.github.headgate.internal.settings;

import static io.github.headgate.internal.settings.TestConfigurations.RULE;
import static io.github.headgate.internal.settings.TestConfigurations.policy;
import static io.github.headgate.internal.settings.TestConfigurations.properties;
import static io.github.headgate.internal.settings.TestConfigurations.read;
import static io.github.headgate.internal.settings.TestConfigurations.variables;
import static io.github.headgate.internal.settings.TestConfigurations.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.policy.Window;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.PropertySource;

class AcceptedFormsTest {

    private static final String CLEAN = """
            headgate:
              global-policies: [per-client]
              consumers.acme: {api-keys: [k1, k2], policies: [per-client]}
              client.trusted-proxies: [10.0.0.0/8]
              policies.per-client:
                dry-run: true
                rate-limits:
                  - selectors: [ip, route]
                    windows: [{requests: 100, per: 1m, burst: 20}]
                  - selectors: []
                    windows: [{requests: 5, per: 1s}]
                adaptive.origin-signals: [retry-after]
            """;

    private static Policy only(Settings properties) {
        assertThat(properties.policySet().policies()).hasSize(1);
        return properties.policySet().policies().get(0);
    }

    @Test
    void theCleanFormMeansWhatItSays() {
        Settings properties = read(CLEAN);
        Policy policy = only(properties);

        assertThat(policy.name()).isEqualTo("per-client");
        assertThat(policy.dryRun()).isTrue();
        assertThat(policy.rateLimits())
                .containsExactly(
                        RateRule.of(List.of(Selector.IP, Selector.ROUTE), new Window(100, Duration.ofMinutes(1), 20)),
                        RateRule.of(List.of(), new Window(5, Duration.ofSeconds(1), 5)));
        assertThat(policy.adaptive().originSignals()).containsExactly(AdaptiveOptions.OriginSignal.RETRY_AFTER);
        assertThat(properties.policySet().attachments().global()).containsExactly("per-client");
        assertThat(properties.apiKeyOwners()).containsOnlyKeys(Sha256.hex("k1"), Sha256.hex("k2"));
        assertThat(properties.client().trustedProxies()).containsExactly("10.0.0.0/8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [ip, route]                   | IP, Route
            dry-run                       | dryRun
            dry-run                       | dry_run
            dry-run: true                 | DRY-RUN: yes
            retry-after                   | retry_after
            headgate:                     | Head-Gate:
            global-policies: [per-client] | global-policies: PerClient
            requests: 100                 | requests: 0100
            requests: 100                 | requests: 1e2
            requests: 100                 | requests: 100.0
            requests: 100                 | requests: &n 0100
            requests: 100                 | requests: '${QUOTA:100}'
            per: 1m                       | per: 60 s
            per: 1m                       | per: PT1M
            [k1, k2]                      | 'k1,k2'
            10.0.0.0/8                    | 10.0.0.0 / 8
            """)
    void anotherSpellingMeansTheSame(String clean, String other) {
        assertThat(CLEAN).contains(clean);
        assertThat(read(CLEAN.replace(clean, other))).isEqualTo(read(CLEAN));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF"})
    void aPropertiesFileMeansTheSame(String byteOrderMark) {
        assertThat(read(properties(byteOrderMark + """
                headgate.global-policies=per-client
                headgate.consumers.acme.api-keys=k1, k2
                headgate.consumers[acme].policies[0]=per-client
                headgate.client.trustedProxies=[10.0.0.0/8]
                headgate.policies.per-client.dry-run=true\s
                headgate.policies.per-client.rate-limits[0].selectors=ip,route
                headgate.policies.per-client.rate-limits[0].windows[0].requests=100
                headgate.policies.per-client.rate-limits[0].windows[0].per=1m
                headgate.policies.per-client.rate-limits[0].windows[0].burst=20
                headgate.policies.per-client.rate-limits[1].selectors=[]
                headgate.policies.per-client.rate-limits[1].windows[0].requests=5
                headgate.policies.per-client.rate-limits[1].windows[0].per=1s
                headgate.policies.per-client.adaptive.origin-signals=retry-after
                """))).isEqualTo(read(CLEAN));
    }

    @Test
    void variablesMeanTheSameWithOrWithoutUnderscoresForDashes() {
        assertThat(read(variables(
                        "HEADGATE_GLOBAL_POLICIES=per-client",
                        "HEADGATE_CONSUMERS_ACME_APIKEYS=k1,k2",
                        "HEADGATE_CONSUMERS_ACME_POLICIES_0=per-client",
                        "HEADGATE_CLIENT_TRUSTED_PROXIES=10.0.0.0/8",
                        "HEADGATE_POLICIES_PER_CLIENT_DRY_RUN=true",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_0_SELECTORS=ip,route",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_0_WINDOWS_0_REQUESTS=100",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_0_WINDOWS_0_PER=1m",
                        "HEADGATE_POLICIES_PER_CLIENT_RATE_LIMITS_0_WINDOWS_0_BURST=20",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_1_SELECTORS=",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_1_WINDOWS_0_REQUESTS=5",
                        "HEADGATE_POLICIES_PERCLIENT_RATELIMITS_1_WINDOWS_0_PER=1s",
                        "HEADGATE_POLICIES_PERCLIENT_ADAPTIVE_ORIGINSIGNALS=retry_after")))
                .isEqualTo(read(CLEAN));
    }

    @Test
    void blocksMergeAcrossSourcesButAListComesWhole() {
        Settings merged = read(
                variables("HEADGATE_POLICIES_PERCLIENT_DRYRUN=false", "HEADGATE_CONSUMERS_ACME_APIKEYS_0=k3"),
                yaml(CLEAN));

        assertThat(merged)
                .isEqualTo(read(CLEAN.replace("dry-run: true", "dry-run: false").replace("k1, k2", "k3")));
    }

    @Test
    void theVariablesThatAPlatformSetsAreIgnored() {
        PropertySource<?> stray = variables(
                "HEADGATE_PORT=tcp://10.0.0.1:80",
                "HEADGATE_SERVICE_HOST=10.0.0.1",
                "HEADGATE_PORT_80_TCP_PROTO=tcp",
                "HEADGATE_REDIS_PORT=tcp://10.0.0.2:6379",
                "HEADGATE_STORE_SERVICE_HOST=10.0.0.3",
                "HEADGATE=1");

        assertThat(read(stray, yaml(CLEAN))).isEqualTo(read(CLEAN));
    }

    @Test
    void aMistypedVariableInsideAPolicyIsNotStray() {
        assertThat(TestConfigurations.refusal(variables("HEADGATE_POLICIES_PERCLIENT_DRYRUNN=true"), yaml(CLEAN))
                        .getMessage())
                .contains("headgate.policies.per-client.DRYRUNN", "Did you mean 'dry-run'?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"server.port: 80", "headgate:", "headgate: {}", "headgate.policies: {}"})
    void nothingConfiguredIsNoPolicy(String yaml) {
        assertThat(read(yaml).policySet()).isEqualTo(PolicySet.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            pat@example.com      | pat@example.com
            '[pat@example.com]'  | pat@example.com
            pat@corp             | pat@corp
            orders.v1            | orders.v1
            auth0/Zoë Smith      | auth0/Zoë Smith
            12345                | 12345
            '007'                | 007
            """)
    void aNameIsKeptAsWritten(String key, String name) {
        Attachments attachments = read("headgate: {policies.p: {" + RULE + "}, consumers: {" + key
                        + ": {policies: [p]}}, routes: {" + key + ": {policies: p}}}")
                .policySet()
                .attachments();

        assertThat(attachments.consumers()).isEqualTo(Map.of(name, List.of("p")));
        assertThat(attachments.routes()).isEqualTo(Map.of(name, List.of("p")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "lb://ORDERS",
                "https://api.example.com/",
                "http://my_host:8080",
                "ws://[::1]:80",
                "http://user:pw@a"
            })
    void anUpstreamMayBeWrittenAsInARoute(String uri) {
        assertThat(read("headgate.services.a.uris: ['" + uri + "']").serviceUris())
                .isEqualTo(Map.of("a", List.of(URI.create(uri))));
    }

    @Test
    void bracketsKeepSimilarNamesApart() {
        assertThat(read("headgate.routes: {'[my-route]': {policies: []}, '[my_route]': {policies: []}}")
                        .policySet()
                        .attachments()
                        .routes())
                .containsOnlyKeys("my-route", "my_route");
    }

    @Test
    void textThatYamlTakesForANumberOrABooleanIsKeptAsTyped() {
        assertThat(policy("when.claims: {'https://example.com/\uD83C\uDF0D': [no, 0123, 1.10, 1_000, 12:30]}")
                        .when()
                        .claims())
                .isEqualTo(Map.of("https://example.com/\uD83C\uDF0D", Set.of("no", "0123", "1.10", "1_000", "12:30")));
        assertThat(read("headgate.consumers.a.api-keys: [0123]").apiKeyOwners()).containsOnlyKeys(Sha256.hex("0123"));
    }

    @Test
    void aSelectorMayHaveASpaceAfterItsColon() {
        assertThat(policy("concurrency.fair-share: [header: X-Tenant, 'Path_Variable : id', claim:org.id]")
                        .concurrency()
                        .fairShare())
                .extracting(Selector::toString)
                .containsExactly("header:x-tenant", "path-variable:id", "claim:org.id");
    }

    @ParameterizedTest
    @CsvSource({
        "algorithm: aimd, 10",
        "algorithm: capacity, 20",
        "max-limit: 5, 5",
        "min-limit: 50, 50",
        "'algorithm: fixed, max-limit: 500', 500",
        "'algorithm: fixed, initial-limit: 500', 500"
    })
    void theInitialLimitFollowsWhatIsGiven(String block, int initial) {
        assertThat(policy("concurrency: {" + block + "}").concurrency().initialLimit())
                .isEqualTo(initial);
    }

    @Test
    void aBlockCanBeSwitchedOffWithItsSettingsInPlace() {
        Policy policy =
                policy("adaptive: {enabled: false, min-factor: 0.5}, concurrency: {enabled: false, max-limit: 5}");

        assertThat(policy).isEqualTo(Policy.of("p"));
    }

    @Test
    void anEmptyListSwitchesADefaultOff() {
        Settings properties = read("headgate: {response.headers: [], failure-statuses: []}");

        assertThat(properties.response().headers()).isEmpty();
        assertThat(properties.failureStatuses()).isEmpty();
    }

    @Test
    void aRuleFollowsTheDefaultStore() {
        String yaml = "headgate: {store: redis, policies.p: {" + RULE + "}}";

        assertThat(SettingsReader.read(TestConfigurations.environment(List.of(yaml(yaml))), TestConfigurations.REDIS)
                        .usesRedis())
                .isTrue();
    }

    static Stream<Object> metadata() {
        return Stream.of(List.of("a", "b"), "a, b", "[a, b]", new TreeMap<>(Map.of("0", "a", "1", "b")));
    }

    @ParameterizedTest
    @MethodSource("metadata")
    void routeMetadataIsAListInAnyForm(Object value) {
        assertThat(RouteMetadataReader.policies(Map.of("headgate-policies", value, "other", "c")))
                .containsExactly("a", "b");
    }
}
