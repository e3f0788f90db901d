package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetsTest {

    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");
    private static final TestCaller BOB = TestCaller.at("192.0.2.2");
    private static final TestCaller CAROL = TestCaller.at("192.0.2.3");
    private static final long SECOND = 1_000_000_000;

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @Test
    void windowsAreNumberedAcrossThePolicysRules() {
        FleetInstance one =
                start(Policy.of("p", RateRule.of(BY_IP, perMinute(1), perHour(2)), RateRule.of(List.of(), perHour(3))));

        assertThat(budgets(one).quotas()).extracting(Quota::name).containsExactly("p.1", "p.2", "p.3");
        assertThat(one.engine.budgets("unknown").quotas()).isEmpty();
    }

    @Test
    void aCallersBalanceIsShownForEveryWindowWithoutSpending() {
        FleetInstance one = start(byIp("p", perMinute(2), perHour(10)));
        one.passes(ALICE, 2);

        assertThat(budgets(one).of(ALICE, 0.5))
                .containsExactly(new KeyStanding(
                        "192.0.2.1",
                        BY_IP,
                        0,
                        0,
                        List.of(
                                new KeyStanding.Balance(
                                        new Quota("p", "p.1", perMinute(2)), 0, 30 * SECOND, 60 * SECOND),
                                new KeyStanding.Balance(new Quota("p", "p.2", perHour(10)), 4, 0, 720 * SECOND))));
        assertThat(budgets(one).of(BOB, 1).get(0).windows())
                .extracting(KeyStanding.Balance::remaining)
                .containsExactly(2L, 10L);
        assertThat(budgets(one).liveKeys()).isEqualTo(2);
    }

    @Test
    void theSampleListsTheMostRefusedThenTheBusiest() {
        FleetInstance one = start(byIp("p", perHour(3)));
        one.passes(CAROL, 1);
        one.passes(BOB, 3);
        one.passes(ALICE, 5);

        assertThat(budgets(one).sample(1))
                .extracting(KeyStanding::key, KeyStanding::requests, KeyStanding::refused)
                .containsExactly(tuple("192.0.2.1", 5L, 2L), tuple("192.0.2.2", 3L, 0L), tuple("192.0.2.3", 1L, 0L));
    }

    @Test
    void aRefusedKeyStaysInTheSampleWhenBusierOnesPushItOut() {
        FleetInstance one = start(byIp("p", perHour(3)));
        one.passes(ALICE, 4);
        IntStream.range(0, 200).forEach(i -> one.passes(() -> "key-" + i, 3));

        assertThat(budgets(one).sample(1))
                .hasSize(TopKeys.SIZE + 1)
                .first()
                .extracting(KeyStanding::key, KeyStanding::requests, KeyStanding::refused)
                .containsExactly("192.0.2.1", 1L, 1L);
    }

    @Test
    void resettingACallerLeavesTheKeyThatEveryoneShares() {
        FleetInstance one = start(Policy.of("p", RateRule.of(BY_IP, perHour(2)), RateRule.of(List.of(), perHour(3))));
        one.passes(ALICE, 2);

        assertThat(budgets(one).reset(BOB)).isZero();
        assertThat(budgets(one).reset(ALICE)).isOne();

        assertThat(budgets(one).liveKeys()).isOne();
        assertThat(one.passes(ALICE, 5)).isOne();
    }

    @Test
    void aKeyCanBeResetByTheNameItIsShownUnder() {
        FleetInstance one = start(byIp("p", perHour(1)));
        one.passes(ALICE, 1);
        one.passes(BOB, 1);

        assertThat(budgets(one).reset("192.0.2.2")).isOne();

        assertThat(one.passes(ALICE, 1)).isZero();
        assertThat(one.passes(BOB, 1)).isOne();
    }

    @Test
    void aSharedKeyIsReadFromAndResetInTheStore() {
        Policy policy = shared(byIp("p", perHour(5)));
        start(policy).passes(ALICE, 3);

        assertThat(remaining(start(policy))).isEqualTo(2);
        assertThat(budgets(start(policy)).reset(BOB)).isZero();
        assertThat(budgets(start(policy)).reset(ALICE)).isOne();

        assertThat(store.announcements).containsOnly("reset p");
        assertThat(remaining(start(policy))).isEqualTo(5);
    }

    @Test
    void withTheStoreSilentTheMirrorIsShown() {
        FleetInstance one = start(shared(byIp("p", perHour(5))));
        one.passes(ALICE, 3);
        store.silent = true;

        assertThat(remaining(one)).isEqualTo(2);
    }

    private static long remaining(FleetInstance instance) {
        return budgets(instance).of(ALICE, 1).get(0).windows().get(0).remaining();
    }

    private static Budgets budgets(FleetInstance instance) {
        return instance.engine.budgets("p");
    }

    private FleetInstance start(Policy policy) {
        return new FleetInstance(ticker, store, policy);
    }
}
