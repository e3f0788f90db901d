package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Redis as managed services set it up, which another application fills until it evicts. */
class EvictionTest {
    private static final Client CLIENT = Client.at("192.0.2.7");
    private static final String KEY = Stores.keyOf(CLIENT);
    private static final Policy TEN = byIp("p", perHour(10));
    private static final String FILL =
            "for i = 1, 100 do redis.call('SET', ARGV[1] .. i, string.rep('x', 10000), 'EX', 3600) end";

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private final RedisServer server = started.add(new RedisServer("maxmemory 3mb", "maxmemory-policy volatile-lru"));

    /** It hears of no reset, as in the moment before the next heartbeat. */
    private Instance instance(Policy policy) {
        return started.add(Instance.quiet(Stores.connectionTo(server), policy));
    }

    private void fillUntilEvicted() {
        assertThat(server.cli("EXISTS", KEY)).isEqualTo("1");
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> {
            server.cli("EVAL", FILL, "0", "filler:" + System.nanoTime());
            return server.cli("EXISTS", KEY).equals("0");
        });
    }

    /** Returns once Redis also has what nobody waited for. */
    private static int passes(Instance instance, int requests) {
        int passed = instance.passes(CLIENT, requests);
        instance.store.sender.drain(instance.store.sender::isIdle, Instance.PATIENT);
        return passed;
    }

    private static boolean reset(Instance instance) {
        return instance.keys().refillsOf(CLIENT, selectors -> true).get(0).reset();
    }

    @Test
    void whatAnInstanceKnowsToBeSpentHoldsInEachWindowAndIsWrittenBack() {
        Policy policy = byIp("p", new Window(100, Duration.ofDays(1)), perHour(10));
        Instance knowing = instance(policy);
        assertThat(passes(knowing, 7)).isEqualTo(7);
        fillUntilEvicted();

        assertThat(passes(knowing, 1)).isOne();

        assertThat(server.cli("GET", KEY)).matches("\\d+ \\d+ 100 100 7\\.9\\d+ \\d+ 10 10 7\\.9\\d+");
        assertThat(passes(instance(policy), 10)).isEqualTo(2);
    }

    @Test
    void aClientThatIsRefusedLocallyIsWrittenBackForTheOthersAtLittleCost() {
        Instance knowing = instance(TEN);
        assertThat(passes(knowing, 10)).isEqualTo(10);
        fillUntilEvicted();
        long calls = knowing.store.status().calls();

        assertThat(passes(knowing, 1000)).isZero();

        assertThat(knowing.store.status().calls() - calls).isBetween(1L, 10L);
        assertThat(passes(instance(TEN), 10)).isZero();
    }

    @Test
    void aChargeAfterTheResponseCountsOnceBesideWhatIsRestored() {
        Charge charge = new Charge(Set.of(200), null, null);
        Instance instance =
                instance(policy("p", new RateRule(BY_IP, List.of(perHour(10)), 1, charge, Duration.ZERO, Store.REDIS)));
        assertThat(passes(instance, 4)).isEqualTo(4);
        String key = server.cli("KEYS", "headgate:v1:p:*");
        var ticket = instance.begin(CLIENT).join();
        server.cli("DEL", key);

        Instance.finish(ticket);

        await().until(() -> server.cli("GET", key).matches(".* 4\\.9\\d+"));
    }

    @Test
    void aResetOnAnotherInstanceIsNotUndone() {
        Instance knowing = instance(TEN);
        Instance operators = instance(TEN);
        passes(knowing, 7);
        assertThat(reset(operators)).isTrue();
        assertThat(passes(knowing, 7)).isEqualTo(7);

        fillUntilEvicted();
        reset(operators);

        assertThat(passes(knowing, 12)).isEqualTo(10);
    }

    @Test
    void aRefundOnAnotherInstanceIsNotUndone() {
        Instance knowing = instance(TEN);
        Instance other = instance(TEN);
        passes(knowing, 7);
        long expiry = Long.parseLong(server.cli("PEXPIRETIME", KEY));

        other.firstRule().adjust(1, KEY.substring("headgate:v1:".length()), -7, Pricing.PLAIN);
        assertThat(passes(other, 1)).isOne();

        assertThat(Long.parseLong(server.cli("PEXPIRETIME", KEY))).isEqualTo(expiry);
        assertThat(passes(knowing, 12)).isEqualTo(9);
    }

    /** The mirror drains it at the new rate, and Redis at the old one. */
    @Test
    void whatWasSpentUnderAFasterQuotaDoesNotComeBack() {
        assertThat(passes(instance(byIp("p", new Window(1, Duration.ofMillis(200), 10))), 5))
                .isEqualTo(5);
        Instance slower = instance(TEN);
        assertThat(slower.keys().of(CLIENT, 1)).hasSize(1);

        await().pollDelay(Duration.ofMillis(1100)).until(() -> true);

        assertThat(passes(slower, 12)).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({
        "PING, volatile-lru, true",
        "CONFIG SET maxmemory-policy allkeys-lfu, allkeys-lfu, true",
        "CONFIG SET maxmemory-policy noeviction, , false",
        "CONFIG SET maxmemory 0, , false",
        "ACL SETUSER default -info, , true"
    })
    void theSetUpIsReportedAndARefusalToTellIsNoFailure(String setUp, String reported, boolean mayEvict) {
        server.cli(setUp.split(" ", -1));

        Instance instance = instance(TEN);

        assertThat(instance.store.status().evictsBy()).isEqualTo(reported);
        assertThat(instance.store.mayEvict()).isEqualTo(mayEvict);
        assertThat(passes(instance, 12)).isEqualTo(10);
        assertThat(instance.store.status().problem()).isNull();
        assertThat(instance.store.status().failures()).isZero();
    }
}
