package io.github.headgate.core.internal.concurrency;

import static io.github.headgate.core.internal.policy.Priority.CRITICAL;
import static io.github.headgate.core.internal.policy.Priority.NORMAL;
import static io.github.headgate.core.internal.policy.Priority.SHEDDABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.policy.ManualTicker;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriorityReserveTest {
    @ParameterizedTest
    @CsvSource({"100, CRITICAL, 120", "100, NORMAL, 100", "100, SHEDDABLE, 100", "1, CRITICAL, 2", "1, SHEDDABLE, 1"})
    void aPriorityAloneFillsTheLimitAndCriticalOverdrawsIt(int limit, Priority priority, int admitted) {
        assertThat(Limits.fill(limiter(limit), priority, 0)).hasSize(admitted);
    }

    @ParameterizedTest
    @CsvSource({"100, 80, 20, 20", "9, 6, 3, 6", "2, 2, 0, 2"})
    void sheddableGoesFirstAndCriticalLast(int limit, int sheddable, int normal, int critical) {
        ConcurrencyLimiter limiter = limiter(limit);
        limiter.tryAcquire(Limits.NORMAL_CALL).release();
        assertThat(Limits.fill(limiter, SHEDDABLE, 0)).hasSize(sheddable);
        assertThat(Limits.fill(limiter, NORMAL, 0)).hasSize(normal);
        assertThat(Limits.fill(limiter, CRITICAL, 0)).hasSize(critical);
    }

    @Test
    void placesAreKeptOnlyForTrafficThatStillComes() {
        ConcurrencyLimiter limiter = limiter(9);
        limiter.tryAcquire(Limits.NORMAL_CALL).release();
        List<HeldPermit> whileNormalComes = Limits.fill(limiter, SHEDDABLE, 0);
        assertThat(whileNormalComes).hasSizeLessThan(9);
        whileNormalComes.forEach(HeldPermit::release);
        for (int i = 0; i < 200; i++) {
            limiter.tryAcquire(Call.of(SHEDDABLE, 0)).release();
        }
        assertThat(Limits.fill(limiter, SHEDDABLE, 0)).hasSize(9);
    }

    @Test
    void aHeavyKeyLeavesRoomForLightOnes() {
        ConcurrencyLimiter limiter = limiter(100, Selector.CREDENTIAL);
        List<HeldPermit> heavy = Limits.fill(limiter, NORMAL, 1);
        assertThat(heavy).hasSize(80);
        assertThat(Limits.fill(limiter, NORMAL, 2)).hasSize(20);
        assertThat(Limits.fill(limiter, CRITICAL, 1)).hasSize(20);
        heavy.forEach(HeldPermit::release);
        assertThat(limiter.inFlight()).isEqualTo(40);
        assertThat(Limits.fill(limiter, NORMAL, 2)).hasSize(40);
    }

    @Test
    void eachBetterRankThatSendsKeepsPlaces() {
        ConcurrencyLimiter limiter = limiter(100, Selector.CREDENTIAL);
        Limits.fill(limiter, NORMAL, 1).forEach(HeldPermit::release);
        assertThat(Limits.fill(limiter, SHEDDABLE, 1)).hasSize(40);
    }

    @Test
    void aHeavyCriticalKeyGetsHalfTheOverdraft() {
        assertThat(Limits.fill(limiter(100, Selector.CREDENTIAL), CRITICAL, 1)).hasSize(110);
    }

    @Test
    void aKeyIsHeavyFromThreeQuartersOfTheUsualHolding() {
        FairShares shares = new FairShares();
        // Holdings of 3, 6, 2 and 2: the owner of an average permit holds 53 / 13.
        List<FairShares.Holder> held = LongStream.of(2, 2, 2, 2, 2, 2, 1, 1, 1, 3, 3, 4, 4)
                .mapToObj(shares::take)
                .toList();
        assertThat(shares.isHeavy(1)).isFalse();
        assertThat(shares.isHeavy(2)).isTrue();
        assertThat(shares.isHeavy(5)).isFalse();
        // With a further key of one permit it is 54 / 14.
        FairShares.Holder extra = shares.take(5);
        assertThat(shares.isHeavy(1)).isTrue();
        shares.giveBack(extra);
        assertThat(shares.isHeavy(1)).isFalse();
        assertThat(shares.keys()).isEqualTo(4);
        held.forEach(shares::giveBack);
        assertThat(shares.keys()).isZero();
    }

    private static ConcurrencyLimiter limiter(int limit, Selector... fairShare) {
        return new ConcurrencyLimiter(Limits.fixed(limit, Scope.POLICY, fairShare), new ManualTicker());
    }
}
