package io.github.headgate.internal.settings;

import static io.github.headgate.internal.settings.TestConfigurations.RULE;
import static io.github.headgate.internal.settings.TestConfigurations.mistakes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Policy;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each row is a configuration with one mistake, then the property, the value and a part of the fix that are reported. */
class MistakesTest {

    private static final String P = "headgate.policies.p.";

    private static void assertOne(String yaml, String property, String value, String fix) {
        assertThat(mistakes(yaml)).singleElement().satisfies(mistake -> {
            assertThat(mistake.property()).isEqualTo(property);
            assertThat(mistake.value()).isEqualTo(value);
            assertThat(mistake.fix()).contains(fix);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            requests: 5, per: 1m, brust: 9     | .brust    | 9     | Did you mean 'burst'?
            requests: 5, per: 60               | .per      | 60    | as in 60s
            requests: 5, per: 060              | .per      | 060   | Add a unit
            requests: 5, per: +60              | .per      | +60   | Add a unit
            requests: 5, per: 1M               | .per      | 1M    | Write 1m for minutes
            requests: 5, per: +1M              | .per      | +1M   | minutes or months
            requests: 5, per: 1w               | .per      | 1w    | Write 7d
            requests: 5, per: 1.5s             | .per      | 1.5s  | whole number and a unit
            requests: 5, per: 1:30             | .per      | 1:30  | whole number and a unit
            requests: 5, per: 733d             | .per      | 733d  | at most 732d
            requests: 5, per: -1s              | .per      | -1s   | above zero
            requests: 5                        | .per      |       | needs both requests and per
            requests: 0, per: 1m               | .requests | 0     | whole number from 1
            requests: -1, per: 1m              | .requests | -1    | whole number from 1
            requests: 1.5, per: 1m             | .requests | 1.5   | whole number from 1
            requests: 1.000, per: 1m           | .requests | 1.000 | no separators
            requests: 0x10, per: 1m            | .requests | 0x10  | whole number from 1
            requests: '1,000', per: 1m         | .requests | 1,000 | no separators
            requests: [5], per: 1m             | .requests |       | one value here
            requests: '${NONE}', per: 1m       | .requests | ${NONE} | placeholder
            requests: 1000000001, per: 1s      | .requests | 1000000001 | a billion a second
            requests: 5, per: 1m, burst: 0     | .burst    | 0     | whole number from 1
            requests: 1, per: 1d, burst: 733   | .burst    | 733   | refill within 732d
            """)
    void inAWindow(String window, String property, String value, String fix) {
        assertOne(
                P + "rate-limits: [{selectors: [ip], windows: [{" + window + "}]}]",
                P + "rate-limits[0].windows[0]" + property,
                value,
                fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            selectors: [ipp], WINDOWS                 | selectors[0] | ipp       | Did you mean 'ip'?
            selectors: [header], WINDOWS              | selectors[0] | header    | Write header:NAME
            selectors: ['ip:v4'], WINDOWS             | selectors[0] | ip:v4     | takes no name
            selectors: ['header:a b'], WINDOWS        | selectors[0] | header:a b | one name after the colon
            selectors: ['resolver:byTeem'], WINDOWS   | selectors[0] | resolver:byTeem | Did you mean 'byTeam'?
            selectors: [ip, ''], WINDOWS              | selectors[1] | ``        | This item is empty
            WINDOWS                                   | selectors    |           | [] for one that all share
            selectors: , WINDOWS                      | selectors    | ``        | [] for one that all share
            selectors: ~, WINDOWS                     | selectors    | ``        | [] for one that all share
            selectors: '${NONE:}', WINDOWS            | selectors    | ${NONE:}  | [] for one that all share
            selectors: [ip]                           | windows      |           | from 1 to 16 windows
            selectors: [ip], windows: {requests: 5}   | windows      |           | start each item with a dash
            selectors: [ip], WINDOWS, cost: 11        | cost         | 11        | Lower the cost to 10
            selectors: [ip], WINDOWS, store: redis    | store        | redis     | spring-boot-starter-data-redis-reactive
            selectors: [ip], WINDOWS, charge.statuses: [600] | charge.statuses[0] | 600 | from 100 to 599
            """)
    void inARule(String rule, String property, String value, String fix) {
        assertOne(
                P + "rate-limits: [{" + rule.replace("WINDOWS", "windows: [{requests: 10, per: 1m}]") + "}]",
                P + "rate-limits[0]." + property,
                value,
                fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            RULE, adaptive.min-factor: 0                       | adaptive.min-factor           | 0     | above 0
            RULE, adaptive: {min-factor: 0.8, max-factor: 0.5} | adaptive.min-factor           | 0.8   | above max-factor (0.5)
            RULE, adaptive: {min-factor: 2, max-factor: x}     | adaptive.max-factor           | x     | above 0
            RULE, adaptive.error-threshold: 5                  | adaptive.error-threshold      | 5     | 0.05 for 5%
            RULE, adaptive.origin-signals: [retry]             | adaptive.origin-signals[0]    | retry | retry-after, rate-limit
            RULE, adaptive.scope: service                      | adaptive.scope                | service | select by service or route
            RULE, adaptive: true                               | adaptive                      | true  | block of properties
            RULE, adaptive: ~                                  | adaptive                      | ``    | Write enabled: true
            adaptive.enabled: true                             | adaptive                      |       | Add rate-limits
            concurrency.decrease-factor: 1                     | concurrency.decrease-factor   | 1     | below 1
            concurrency.initial-limit: 101                     | concurrency.initial-limit     | 101   | max-limit (100)
            concurrency: {initial-limit: 500, max-limit: 1k}   | concurrency.max-limit         | 1k    | whole number
            concurrency.min-limit: 101                         | concurrency.min-limit         | 101   | raise max-limit
            concurrency.latency-tolerance: 0.9                 | concurrency.latency-tolerance | 0.9   | at least 1
            concurrency.latency-tolerance: .inf                | concurrency.latency-tolerance | .inf  | at least 1
            concurrency.sampling-window: 0s                    | concurrency.sampling-window   | 0s    | above zero
            concurrency.algorithm: vegas                       | concurrency.algorithm         | vegas | aimd, capacity, fixed
            rate-limit: [{selectors: [ip]}]                    | rate-limit                    |       | Did you mean 'rate-limits'?
            dry-run: maybe                                     | dry-run                       | maybe | true or false
            dry-run: true, dryRun: false                       | dry-run                       | true  | set twice
            replaces: [p]                                      | replaces                      |       | in a ring
            when.cidrs: [10.0.0.0/33]                          | when.cidrs[0]                 | 10.0.0.0/33 | CIDR range
            when.paths: [orders]                               | when.paths[0]                 | orders | starting with a slash
            when.methods: [GET POST]                           | when.methods[0]               | GET POST | one method
            when.consumers: '${NONE:}'                         | when.consumers                | ${NONE:} | condition is empty
            when.claims.plan: ~                                | when.claims.plan              | ``    | condition is empty
            """)
    void inAPolicy(String body, String property, String value, String fix) {
        assertOne("headgate.policies.p: {" + body.replace("RULE", RULE) + "}", P + property, value, fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            global-policies: [per-clinet]           | global-policies[0]        | per-clinet | Did you mean 'per-client'?
            routes.a.policies: [other]              | routes.a.policies[0]      | other      | Use one of: per-client.
            routes.a.polcies: [per-client]          | routes.a.polcies          |            | Did you mean 'policies'?
            routes.a: [per-client]                  | routes.a                  | per-client | It takes: paths, methods, policies.
            routes: [a]                             | routes                    |            | each name as a key
            max-key: 5                              | max-key                   | 5          | Did you mean 'max-keys'?
            max-keys: 100000001                     | max-keys                  | 100000001  | to 100000000
            enabled: flase                          | enabled                   | flase      | true or false
            store: redis                            | store                     | redis      | spring-boot-starter-data-redis-reactive
            client.trusted-proxies: [10.0.0/8]      | client.trusted-proxies[0] | 10.0.0/8   | such as 10.0.0.0/8
            client.trusted-proxies: [lb.internal]   | client.trusted-proxies[0] | lb.internal | such as 10.0.0.0/8
            response.limited-status: 200            | response.limited-status   | 200        | from 400 to 599
            response.headers: ~                     | response.headers          | ``         | [] for none
            failure-statuses: ~                     | failure-statuses          | ``         | [] for none
            reveal: ['header:Authorization']        | reveal[0]                 | header:Authorization | never shown
            reveal: ['header:X-API-Key']            | reveal[0]                 | header:X-API-Key | never shown
            redis.key-prefix: '{a}'                 | redis.key-prefix          | {a}        | up to 64 letters
            listeners.a.policies: [per-client]      | listeners.a.port          |            | needs a port, hosts, or both
            listeners.a.port: '${NONE:}'            | listeners.a.port          | ${NONE:}   | needs a port, hosts, or both
            listeners.a.hosts: ['*.example']        | listeners.a.hosts[0]      | *.example  | no scheme, port or wildcard
            listeners.a.hosts: [.example]           | listeners.a.hosts[0]      | .example   | no scheme, port or wildcard
            listeners.a.hosts: [a..example]         | listeners.a.hosts[0]      | a..example | no scheme, port or wildcard
            services.a.uris: ['http://*.example']   | services.a.uris[0]        | http://*.example | scheme, host and port
            services.a.uris: ['http://a:port']      | services.a.uris[0]        | http://a:port | scheme, host and port
            services.a.uris: ['http://a/v1']        | services.a.uris[0]        | http://a/v1 | with no path
            services: {a.uris: ['http://x'], b.uris: ['http://x/']} | services.b.uris[0] | http://x/ | Service 'a' has this uri
            policies: {a.b: {dry-run: true}}        | policies[a.b]             |            | letters, digits, dashes
            routes: {my-route.policies: [], my_route.policies: []} | routes.my_route |       | write each in brackets
            consumers: {007: {policies: []}}        | consumers.007             |            | reads the name 007 as 7
            routes: {1.10: {policies: []}}          | routes[1.10]              |            | reads the name 1.10 as 1.1
            consumers: {no: {policies: []}}         | consumers.no              |            | reads the name no as false
            """)
    void atTheTop(String line, String property, String value, String fix) {
        assertOne("headgate:\n  policies.per-client: {" + RULE + "}\n  " + line, "headgate." + property, value, fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            headgate-policies: [P] | headgate-policies[0] | P | Did you mean 'p'?
            headgate-policy: p     | headgate-policy      | p | Write headgate-policies
            headgate.policies: p   | headgate             |   | Write headgate-policies
            """)
    void inTheMetadataOfARoute(String metadata, String property, String value, String fix) {
        String routes = "spring.cloud.gateway.server.webflux.routes";
        assertOne(
                P + RULE + "\n" + routes + ": [{id: a, metadata: {" + metadata + "}}]",
                routes + "[0].metadata." + property,
                value,
                fix);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "when.methods: []",
                "unless.cidrs: []",
                "when.authorities: []",
                "when.headers: {}",
                "when.claims: ~",
                "when.authenticated: ~",
                "concurrency: {}"
            })
    void anEmptyConditionOrControlIsNotPassedOver(String body) {
        assertThat(mistakes(P + body)).singleElement().satisfies(mistake -> {
            assertThat(mistake.property()).isEqualTo(P + body.substring(0, body.indexOf(':')));
            assertThat(mistake.fix()).contains("is empty");
        });
    }

    @Test
    void aBlankListOfSelectorsIsNotTheEmptyOne() {
        String rule = """
                headgate.policies.p.rate-limits:
                  - selectors:%s
                    windows: [{requests: 1, per: 1s}]
                """;
        assertOne(rule.formatted("   # [ip]"), P + "rate-limits[0].selectors", "", "A rule needs selectors");
        for (String empty : List.of(" []", " [ ]", "\n      []", " &shared []")) {
            Policy policy = TestConfigurations.read(rule.formatted(empty))
                    .policySet()
                    .policies()
                    .get(0);
            assertThat(policy.rateLimits().get(0).selectors()).isEmpty();
        }
    }

    @Test
    void oneMoreThanEachSizeLimitIsRefused() {
        IntFunction<String> selectors =
                n -> "rate-limits: [{selectors: [" + "ip,".repeat(n) + "], windows: [{requests: 1, per: 1s}]}]";
        IntFunction<String> windows =
                n -> "rate-limits: [{selectors: [], windows: [" + "{requests: 1, per: 1s},".repeat(n) + "]}]";
        IntFunction<String> rules =
                n -> "rate-limits: [" + "{selectors: [], windows: [{requests: 1, per: 1s}]},".repeat(n) + "]";

        assertThat(TestConfigurations.policy(selectors.apply(16))
                        .rateLimits()
                        .get(0)
                        .selectors())
                .hasSize(16);
        assertThat(TestConfigurations.policy(windows.apply(16))
                        .rateLimits()
                        .get(0)
                        .windows())
                .hasSize(16);
        assertThat(TestConfigurations.policy(rules.apply(32)).rateLimits()).hasSize(32);
        assertOne(P + selectors.apply(17), P + "rate-limits[0].selectors", null, "at most 16");
        assertOne(P + windows.apply(17), P + "rate-limits[0].windows", null, "from 1 to 16");
        assertOne(P + rules.apply(33), P + "rate-limits", null, "at most 32");
        String name = "headgate.policies." + "n".repeat(129);
        assertOne(name + ".dry-run: true", name, null, "up to 128");
    }
}
