package io.github.headgate.http.operator;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;

/** Starts gateways for an operator to work on. Clients name their addresses in {@code X-Forwarded-For}. */
final class OperatorGateways {

    static final String WRITABLE = "management.endpoint.headgate.access: unrestricted\n";
    static final String[] ACME = {"X-API-Key", "acme-key"};

    private static final String SURROUNDINGS = """
            headgate:
              client.trusted-proxies: [127.0.0.1]
              consumers.acme.api-keys: [acme-key]
              redis.timeout: 5s
              usage.file: %3$s
            spring.cloud.decrypt-environment-post-processor.enabled: false
            spring.cloud.gateway.server.webflux:
              httpclient.response-timeout: 30s
              routes:
              - {id: orders, uri: '%2$s', predicates: ['Path=/live/**']}
              - {id: writes, uri: '%1$s', predicates: ['Path=/a/**', 'Method=POST']}
              - {id: a, uri: '%1$s', predicates: ['Path=/a/**']}
              - {id: b, uri: '%1$s', predicates: ['Path=/b/**']}
              - {id: tenants, uri: '%1$s', predicates: ['Path=/tenants/{tenant}/**']}
            """;

    private OperatorGateways() {}

    static String surroundings() {
        return SURROUNDINGS.formatted(Upstreams.mock(), Upstreams.live(), Programs.scratchFile("usage.db", ""));
    }

    static Gateway onRedis(RedisServer redis, String policies, Class<?>... beans) {
        return Gateway.startWith(
                Gateway.Part.REDIS,
                surroundings() + WRITABLE + "headgate.store: redis\nspring.data.redis.port: " + redis.port(),
                policies,
                beans);
    }

    /** One global policy named {@code p}. Further lines are properties under {@code headgate}. */
    static String policy(String body, String... more) {
        return "headgate:\n  global-policies: [p]\n  policies.p: {" + body + "}\n  " + String.join("\n  ", more);
    }

    static String limit(String selectors, int requests, String per) {
        return "rate-limits: [{selectors: [" + selectors + "], windows: [{requests: " + requests + ", per: " + per
                + "}]}]";
    }

    static String[] fromAddress(String address) {
        return new String[] {"X-Forwarded-For", address};
    }

    /** The JSON is written with single quotes. */
    static Reply act(Gateway gateway, String action, String json, String... headers) {
        return gateway.post("/actuator/headgate/" + action, json.replace('\'', '"'), headers);
    }
}
