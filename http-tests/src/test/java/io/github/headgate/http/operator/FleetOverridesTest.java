package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.act;
import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Overrides on instances that share a Redis, in real time. */
@ExtendWith(BlockingCallCheck.class)
@Tag("slow")
class FleetOverridesTest {

    private static final String POLICIES = policy(limit("ip", 10, "1d"));
    private static final ConditionFactory SOON = await().atMost(Duration.ofSeconds(30));

    private static RedisServer redis;
    private static Gateway one;
    private static Gateway other;

    @BeforeAll
    static void start() {
        // Only the commands that the first release needed.
        redis = new RedisServer(
                "user default on nopass ~headgate:* +evalsha +eval +time +get +set +del +zadd +zremrangebyscore +zrange +zcard +pexpireat +select +ping");
        one = OperatorGateways.onRedis(redis, POLICIES);
        other = OperatorGateways.onRedis(redis, POLICIES);
    }

    @AfterAll
    static void stop() {
        if (other != null) {
            other.close();
            one.close();
            redis.close();
        }
    }

    private static Reply ban(Gateway gateway, String address, String duration) {
        return act(
                gateway,
                "overrides/ban",
                "{'address': '" + address + "', 'duration': '" + duration + "', 'reason': 'two words: ä%\\n'}");
    }

    private static boolean bans(Gateway gateway, String address) {
        return gateway.get("/nowhere", fromAddress(address)).status() == 403;
    }

    @Test
    void eachKindReachesTheOthersOutlastsARestartAndEndsFromAnywhere() {
        ban(one, "10.1.0.0/16", "1h");
        act(one, "overrides/boost", "{'consumer': 'acme', 'factor': 4, 'duration': '1h', 'reason': 'x'}");
        act(one, "p/pin", "{'factor': 0.5, 'fleet': true}");
        act(one, "p/dry-run", "{'fleet': true}");
        SOON.until(() ->
                bans(other, "10.1.2.3") && other.endpoint("/p").json("dryRun").equals(true));

        try (Gateway late = OperatorGateways.onRedis(redis, POLICIES)) {
            assertThat(bans(late, "10.1.2.3")).as("from its first request").isTrue();
            assertThat(late.figure("factor")).isEqualTo(0.5);
            assertThat(late.endpoint("/reports/explain?consumer=acme&address=10.1.2.3")
                            .each("overrides", "reason"))
                    .containsExactly("two words: ä%", "x", "", "");
            assertThat(act(late, "p/pin", "{'factor': 2}").json("message").toString())
                    .contains("fleet: true");
            ban(late, "10.1.0.0/16", "0s");
            act(late, "overrides/boost", "{'consumer': 'acme', 'duration': '0s'}");
            act(late, "p/pin", "{'duration': '0s'}");
            act(late, "p/dry-run", "{'duration': '0s', 'fleet': true}");
        }

        SOON.until(() -> one.endpoint("/reports/explain?consumer=acme&address=10.1.2.3")
                .each("overrides", "kind")
                .isEmpty());
        assertThat(one.admitted(11, "/a", fromAddress("10.1.2.4"))).isEqualTo(10);
    }

    @Test
    void aPinWithNoFleetStaysOnItsInstance() {
        act(one, "p/pin", "{'factor': 0.5}");
        ban(one, "10.2.0.1", "1h");
        SOON.until(() -> bans(other, "10.2.0.1"));

        assertThat(List.of(one.figure("factor"), other.figure("factor"))).containsExactly(0.5, 1.0);
        act(one, "p/pin", "{'duration': '0s'}");
    }

    @Test
    void whatIsDoneDuringAnOutageIsMergedAndAnEmptyRedisIsToldAgain() {
        ban(one, "10.3.0.1", "1h");
        ban(one, "10.3.0.2", "1h");
        SOON.until(() -> bans(other, "10.3.0.2"));
        redis.kill();
        SOON.until(() -> Stream.of(one, other)
                .allMatch(each -> each.endpoint("").json("redis/up").equals(false)));

        assertThat(ban(one, "10.3.0.3", "1h").json("warning").toString()).contains("this instance only");
        ban(other, "10.3.0.2", "0s");
        assertThat(List.of(bans(one, "10.3.0.3"), bans(other, "10.3.0.1"), bans(other, "10.3.0.2")))
                .containsExactly(true, true, false);
        assertThat(one.endpoint("/reports/overrides").each("overrides", "shared"))
                .containsOnlyOnce(false);
        redis.restart();

        SOON.until(() -> bans(other, "10.3.0.3") && !bans(one, "10.3.0.2"));
        try (Gateway late = OperatorGateways.onRedis(redis, POLICIES)) {
            assertThat(List.of(bans(late, "10.3.0.1"), bans(late, "10.3.0.2"), bans(late, "10.3.0.3")))
                    .containsExactly(true, false, true);
        }
    }

    @Test
    void theFleetShowsItsTotalsAndWhetherItRunsOneConfiguration() {
        SOON.until(
                () -> one.endpoint("/reports/fleet").each("instances", "name").size() == 2);
        assertThat(one.endpoint("/reports/fleet").json("sameConfiguration")).isEqualTo(true);
        other.statuses(12, "/a", fromAddress("10.4.0.1"));
        other.reloadHeadgate(policy(limit("ip", 11, "1d")));

        SOON.until(
                () -> one.endpoint("/reports/fleet").json("sameConfiguration").equals(false));
        assertThat(one.endpoint("/reports/fleet").number("total/limited")).isGreaterThanOrEqualTo(2);
        other.reloadHeadgate(POLICIES);
        SOON.until(
                () -> one.endpoint("/reports/fleet").json("sameConfiguration").equals(true));
    }
}
