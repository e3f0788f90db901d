package io.github.headgate.core.internal.rate;

import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perSecond;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeasesTest {

    private static final long KEY = 1;
    private static final long NEIGHBOUR = 3;
    private static final long SAME_SLOT = KEY + 512;
    private static final long MILLI = 1_000_000;
    private static final long START = 7000 * MILLI;

    private Leases leases = leases(1, perSecond(1_000_000));

    @Test
    void theFourthRequestInATenthOfASecondAsksForEight() {
        assertThat(asks(KEY, 4, START)).containsExactly(0, 0, 0, 8);
    }

    @ParameterizedTest
    @CsvSource({"99, 22", "100, 20", "199, 20", "200, 0"})
    void theSizeFollowsTheBusierOfTheLastTwoPeriods(long millisLater, int size) {
        asks(KEY, 10, START);

        assertThat(asks(KEY, 1, START + millisLater * MILLI)).containsExactly(size);
    }

    @ParameterizedTest
    @CsvSource({
        "1000000, 1, 1, 1000",
        "5000, 1, 1, 50",
        "5000, 5, 1, 10",
        "5000, 1, 0.5, 25",
        "5000, 1, 2, 50",
        "800, 1, 1, 8",
        "799, 1, 1, 0"
    })
    void theSizeIsCappedByAHundredthOfTheSmallestBurst(long burst, long cost, double factor, int size) {
        leases = leases(cost, perHour(1_000_000_000), perSecond(burst));
        asks(KEY, 600, START);

        assertThat(leases.advise(KEY, factor, START)).isEqualTo(new Leases.Ask(size));
    }

    @Test
    void aLifeOfZeroSwitchesLeasesOff() {
        leases = new Leases(RateRule.of(BY_IP, perSecond(1_000_000)), Duration.ZERO);

        assertThat(asks(KEY, 20, START)).containsOnly(0);
    }

    @Test
    void onlyOneRequestAsksAtATimeAndKeepsItsSlot() {
        asks(KEY, 3, START);
        assertThat(leases.advise(KEY, 1, START)).isEqualTo(new Leases.Ask(8));

        assertThat(leases.advise(KEY, 1, START)).isEqualTo(Leases.Ask.ALONE);
        assertThat(asks(SAME_SLOT, 9, START)).containsOnly(0);
        assertThat(asks(NEIGHBOUR, 4, START)).endsWith(8);
        leases.answered(KEY, null);
        assertThat(asks(KEY, 1, START)).containsExactly(12);
    }

    @Test
    void aLeaseCoversItsSizeAndTellsHowTheKeyWouldStandWithoutIt() {
        leases = leases(2, perSecond(2000), new Window(100, Duration.ofSeconds(1), 9000));
        grant(List.of(10.0, 500.0), 0.5, 2);

        assertThat(((Leases.Covered) leases.advise(KEY, 0.5, START + MILLI)).spent())
                .containsExactly(12.0, 503.9);
        assertThat(((Leases.Covered) leases.advise(KEY, 0.6, START + 50 * MILLI)).spent())
                .containsExactly(0.0, 503.0);
        assertThat(leases.advise(KEY, 0.5, START + 50 * MILLI)).isInstanceOf(Leases.Ask.class);
    }

    @Test
    void aLeaseCoversNeitherADearerRequestNorAnotherKeyNorALateOne() {
        grant(List.of(0.0), 1, 8);

        assertThat(leases.advise(KEY, 0.9, START)).isEqualTo(Leases.Ask.ALONE);
        assertThat(asks(SAME_SLOT, 9, START)).containsOnly(0);
        assertThat(leases.advise(KEY, 1, START + 1000 * MILLI - 1)).isInstanceOf(Leases.Covered.class);
        assertThat(leases.advise(KEY, 1, START + 1000 * MILLI)).isInstanceOf(Leases.Ask.class);
    }

    @Test
    void aPlacePutBackIsOwedToTheStoreOnlyOnceTheLeaseHasEnded() {
        Leases.Lease lease = grant(List.of(0.0), 0.5, 8);
        leases.advise(KEY, 1, START);
        leases.advise(KEY, 1, START);

        assertThat(leases.putBack(lease)).isZero();
        assertThat(leases.end(lease)).isEqualTo(14);
        assertThat(leases.putBack(lease)).isEqualTo(2);
        assertThat(leases.advise(KEY, 1, START)).isInstanceOf(Leases.Ask.class);
    }

    @Test
    void aKeyThatTakesOverASlotInheritsNeitherTheCountNorAPlacePutBack() {
        Leases.Lease lease = grant(List.of(0.0), 1, 1);
        leases.advise(KEY, 1, START);
        assertThat(leases.advise(SAME_SLOT, 1, START)).isEqualTo(Leases.Ask.ALONE);

        leases.putBack(lease);

        assertThat(leases.advise(SAME_SLOT, 1, START)).isEqualTo(Leases.Ask.ALONE);
    }

    private Leases.Lease grant(List<Double> spentBefore, double factor, int size) {
        asks(KEY, 4, START);
        Leases.Lease lease = Leases.grant(spentBefore, factor, START, size);
        leases.answered(KEY, lease);
        return lease;
    }

    /** The sizes that requests ask for, when each is declined. */
    private List<Integer> asks(long key, int requests, long nanos) {
        List<Integer> sizes = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            int size = ((Leases.Ask) leases.advise(key, 1, nanos)).size();
            if (size > 0) {
                leases.answered(key, null);
            }
            sizes.add(size);
        }
        return sizes;
    }

    private static Leases leases(long cost, Window... windows) {
        return new Leases(
                new RateRule(BY_IP, List.of(windows), cost, null, Duration.ZERO, Store.REDIS), Duration.ofSeconds(1));
    }
}
