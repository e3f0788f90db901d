package io.github.headgate.http.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests on one gateway, with a route to one upstream and routes to a balanced pair. The clock moves only when told to. */
@ExtendWith(BlockingCallCheck.class)
abstract class OverloadGateway {

    static final HoldingUpstream ONE = new HoldingUpstream();
    static final HoldingUpstream TWO = new HoldingUpstream();

    static final Gateway GATEWAY =
            Gateway.start("""
            management.endpoints.web.exposure.include: headgate,metrics
            spring.cloud.discovery.client.simple.instances.pair: [{uri: "http://ONE"}, {uri: "http://TWO"}]
            resilience4j.timelimiter.instances.patient.timeout-duration: 20s
            spring.cloud.gateway.server.webflux:
              httpclient.response-timeout: 15s
              routes:
                - {id: pair, uri: "lb://pair", predicates: ["Path=/pair/**"]}
                - id: resilient
                  uri: lb://pair
                  predicates: ["Path=/resilient/**"]
                  filters: [{name: CircuitBreaker, args: {name: patient, fallbackUri: "forward:/fallback"}}, SetStatus=200, Retry=2]
                - {id: one, uri: "http://ONE", predicates: ["Path=/**"]}
            """.replace("ONE", ONE.authority()).replace("TWO", TWO.authority()), "", Time.class);

    @AfterEach
    void reset() {
        await().until(() -> {
            ONE.releaseAll();
            TWO.releaseAll();
            return ((Map<?, ?>) GATEWAY.endpoint("/p").json("concurrency"))
                    .values().stream()
                            .allMatch(limiter ->
                                    ((Map<?, ?>) limiter).get("inFlight").equals(0));
        });
        ONE.seen.clear();
        TWO.seen.clear();
    }

    /** Runs one global policy named {@code p}. Further lines are properties under {@code headgate}. */
    static void policy(String body, String... more) {
        GATEWAY.run(
                "headgate:\n  global-policies: [p]\n  client.trusted-proxies: [127.0.0.1]\n  services.one.uris: ['http://"
                        + ONE.authority() + "']\n  policies.p: {" + body + "}\n  " + String.join("\n  ", more));
    }

    static CompletableFuture<Reply> send(String path, String... headers) {
        return Gateway.begin(GATEWAY.request(path, headers));
    }

    static String[] from(int client) {
        return new String[] {"X-Forwarded-For", "192.0.2." + client};
    }

    static void awaitFigure(String path, double value) {
        await().untilAsserted(() -> assertThat(GATEWAY.figure(path)).isEqualTo(value));
    }
}
