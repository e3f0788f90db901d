package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.perSecond;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.table.NamedWindow;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the local store promises: bounded keys and fine time. */
class KeyMemoryTest {

    private static final TestRequest THROTTLED = TestRequest.from("203.0.113.9");

    private TestGateway gateway = new TestGateway();

    @Test
    void r11CellsAreCountedAndNothingIsEvictedBelowTheCap() {
        load(PolicySet.DEFAULT_MAX_KEYS, perMinute(5), perHour(50));

        assertThat(flood(0, 32_768)).isEqualTo(32_768);
        assertThat(keys().liveKeys()).isEqualTo(65_536);
        assertThat(keys().evictions()).isZero();
    }

    @Test
    void r11EveryKeyUpToTheCapIsRemembered() {
        load(5000, perHour(1));

        assertThat(flood(0, 5000)).isEqualTo(5000);
        assertThat(flood(0, 5000)).isZero();
        assertThat(keys().untracked()).isZero();
    }

    @Test
    void r11WithOnlyThrottledKeysNewcomersAreServedFromTheOverflow() {
        load(1000, perHour(1));
        assertThat(passes(THROTTLED, 2)).isOne();

        assertThat(flood(0, 100_000)).isEqualTo(100_000);

        assertThat(passes(THROTTLED, 1)).isZero();
        assertThat(keys().liveKeys()).isEqualTo(1000);
        assertThat(keys().evictions()).isZero();
        assertThat(keys().untracked()).isEqualTo(99_001);
        assertThat(gateway.admit(TestRequest.from("newcomer")).findings().rate())
                .isEqualTo(new RateStanding(
                        new NamedWindow("p", "p", perHour(1)),
                        1,
                        0,
                        Duration.ofHours(1).toNanos()));
    }

    @Test
    void r11LightKeysMakeRoomAndHeavyOnesStay() {
        load(1000, perSecond(100), perHour(10));
        TestRequest heavy = TestRequest.from("203.0.113.10");
        assertThat(passes(THROTTLED, 11)).isEqualTo(10);
        assertThat(passes(heavy, 6)).isEqualTo(6);

        assertThat(flood(0, 20_000)).isEqualTo(20_000);

        assertThat(passes(THROTTLED, 1)).isZero();
        assertThat(passes(heavy, 10)).isEqualTo(4);
        assertThat(keys().liveKeys()).isEqualTo(2000);
        assertThat(keys().evictions()).isEqualTo(2 * 19_002);
        assertThat(passes(TestRequest.from("newcomer"), 11)).isEqualTo(10);
    }

    @Test
    void r11TheLightestOfTheKeysComparedIsEvicted() {
        for (int round = 0; round < 20; round++) {
            gateway = new TestGateway();
            load(4, perHour(10));
            String prefix = round + "-";
            IntStream.rangeClosed(1, 4).forEach(spent -> passes(TestRequest.from(prefix + spent), spent));

            passes(TestRequest.from("newcomer"), 1);

            assertThat(IntStream.rangeClosed(2, 4).map(spent -> passes(TestRequest.from(prefix + spent), 10)))
                    .containsExactly(8, 7, 6);
        }
    }

    @Test
    void g2APartlyRefilledKeyKeepsItsFractionUnderANewQuota() {
        load(10, perHour(2));
        passes(THROTTLED, 1);
        gateway.ticker.advance(Duration.ofMinutes(15));

        load(10, perHour(4));

        assertThat(gateway.balance("p", THROTTLED).fullInNanos())
                .isEqualTo(Duration.ofSeconds(450).toNanos());
    }

    @Test
    void r11FullBucketsAreForgottenAndThatIsNoEviction() {
        load(1000, perMinute(1));
        flood(0, 1000);
        gateway.ticker.advance(Duration.ofMinutes(1));

        assertThat(flood(1000, 1500)).isEqualTo(500);
        assertThat(flood(1000, 1500)).isZero();
        gateway.engine.sweep();

        assertThat(keys().liveKeys()).isEqualTo(500);
        assertThat(keys().evictions()).isZero();
        assertThat(flood(1000, 1500)).isZero();
    }

    @Test
    void r11ALoweredCapIsReachedByDroppingLightKeysOnly() {
        load(1000, perHour(10));
        passes(THROTTLED, 10);
        flood(0, 500);

        load(100, perHour(10));
        gateway.engine.sweep();

        assertThat(keys().liveKeys()).isEqualTo(100);
        assertThat(keys().evictions()).isEqualTo(401);
        assertThat(passes(THROTTLED, 1)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 700, 3000})
    void r11UnderAMuchLowerCapEveryNewClientIsStillLimited(int cap) {
        load(1_000_000, perHour(10));
        passes(THROTTLED, 10);
        flood(0, 20_000);

        load(cap, perHour(10));
        gateway.engine.sweep();

        assertThat(IntStream.range(0, cap / 5).map(i -> passes(TestRequest.from("new-" + i), 15)))
                .containsOnly(10);
        assertThat(passes(THROTTLED, 1)).isZero();
        assertThat(keys().liveKeys()).isEqualTo(cap);
        assertThat(keys().untracked()).isZero();
    }

    @Test
    void g2RequestsThatRaceALoweredCapLoseNoSpending() {
        for (int round = 0; round < 30; round++) {
            gateway = new TestGateway();
            load(1_000_000, perHour(1));
            RateLimitEngine old = gateway.engine;
            CompletableFuture<Long> racing = CompletableFuture.supplyAsync(() -> IntStream.range(0, 5000)
                    .filter(i -> old.admit(TestRequest.from("key-" + i % 250)).isAdmitted())
                    .count());
            for (int cap = 32_768; cap >= 256; cap /= 2) {
                load(cap, perHour(1));
            }

            assertThat(racing.join()).isEqualTo(250);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {10_000_000, 9_999_991, 7_000_003})
    void r5TheRateIsExactToATenthOfAPercentAtMillionsASecond(long rate) {
        load(10, new Window(rate, Duration.ofSeconds(1), 1000));
        passes(THROTTLED, 1000);
        long passed = 0;
        for (int step = 0; step < 400; step++) {
            gateway.ticker.advance(Duration.ofNanos(50_000));
            passed += passes(THROTTLED, 510);
        }

        assertThat(passed * 50.0).isCloseTo((double) rate, within(rate * 0.001));
    }

    @Test
    void g2TheOldEngineSpendsFromTheSameBudget() {
        load(10, perHour(2));
        RateLimitEngine old = gateway.engine;
        load(10, perMinute(9), perHour(3));

        assertThat(old.admit(THROTTLED).isAdmitted()).isTrue();
        assertThat(passes(THROTTLED, 5)).isEqualTo(2);
    }

    private void load(int maxKeys, Window... windows) {
        gateway.load(PolicySet.of(byIp("p", windows)).withMaxKeys(maxKeys));
    }

    private KeyInspector keys() {
        return gateway.policy("p").keys();
    }

    private int flood(int from, int to) {
        return IntStream.range(from, to)
                .map(i -> passes(TestRequest.from("key-" + i), 1))
                .sum();
    }

    private int passes(TestRequest caller, int requests) {
        return gateway.passes(caller, requests);
    }
}
