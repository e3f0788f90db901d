package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.rate.KeyStanding;
import io.github.headgate.core.internal.table.NamedWindow;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.policy.ManualTicker;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetsTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final TestRequest BOB = TestRequest.from("192.0.2.2");
    private static final TestRequest CAROL = TestRequest.from("192.0.2.3");
    private static final long SECOND = 1_000_000_000;

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @Test
    void windowsAreNumberedAcrossThePolicysRules() {
        TestGateway one =
                start(Policy.of("p", RateRule.of(BY_IP, perMinute(1), perHour(2)), RateRule.of(List.of(), perHour(3))));

        assertThat(one.policy("p").rules())
                .flatExtracting(ActiveRule::windows)
                .extracting(NamedWindow::name)
                .containsExactly("p.1", "p.2", "p.3");
    }

    @Test
    void aCallersBalanceIsShownForEveryWindowWithoutSpending() {
        TestGateway one = start(byIp("p", perMinute(2), perHour(10)));
        one.passes(ALICE, 2);

        assertThat(standings(keys(one).of(ALICE, 0.5)))
                .containsExactly(new KeyStanding(
                        "192.0.2.1",
                        BY_IP,
                        0,
                        0,
                        List.of(
                                new KeyStanding.Balance(
                                        new NamedWindow("p", "p.1", perMinute(2)), 0, 30 * SECOND, 60 * SECOND),
                                new KeyStanding.Balance(
                                        new NamedWindow("p", "p.2", perHour(10)), 4, 0, 720 * SECOND))));
        assertThat(standings(keys(one).of(BOB, 1)).get(0).windows())
                .extracting(KeyStanding.Balance::remaining)
                .containsExactly(2L, 10L);
        assertThat(keys(one).liveKeys()).isEqualTo(2);
    }

    @Test
    void theSampleListsTheMostRefusedThenTheBusiest() {
        TestGateway one = start(byIp("p", perHour(3)));
        one.passes(CAROL, 1);
        one.passes(BOB, 3);
        one.passes(ALICE, 5);

        assertThat(standings(keys(one).sample(service -> 1)))
                .extracting(KeyStanding::key, KeyStanding::requests, KeyStanding::refused)
                .containsExactly(tuple("192.0.2.1", 5L, 2L), tuple("192.0.2.2", 3L, 0L), tuple("192.0.2.3", 1L, 0L));
    }

    @Test
    void aRefusedKeyStaysInTheSampleWhenBusierOnesPushItOut() {
        TestGateway one = start(byIp("p", perHour(3)));
        one.passes(ALICE, 4);
        IntStream.range(0, 200).forEach(i -> one.passes(TestRequest.from("key-" + i), 3));

        assertThat(standings(keys(one).sample(service -> 1)))
                .hasSize(TopKeys.SIZE + 1)
                .first()
                .extracting(KeyStanding::key, KeyStanding::requests, KeyStanding::refused)
                .containsExactly("192.0.2.1", 1L, 1L);
    }

    @Test
    void resettingACallerLeavesTheKeyThatEveryoneShares() {
        TestGateway one = start(Policy.of("p", RateRule.of(BY_IP, perHour(2)), RateRule.of(List.of(), perHour(3))));
        one.passes(ALICE, 2);

        assertThat(reset(one, BOB)).isZero();
        assertThat(reset(one, ALICE)).isOne();

        assertThat(keys(one).liveKeys()).isOne();
        assertThat(one.passes(ALICE, 5)).isOne();
    }

    @Test
    void aKeyCanBeResetByTheNameItIsShownUnder() {
        TestGateway one = start(byIp("p", perHour(1)));
        one.passes(ALICE, 1);
        one.passes(BOB, 1);

        assertThat(reset(keys(one).refillsOf("192.0.2.2"))).isOne();

        assertThat(one.passes(ALICE, 1)).isZero();
        assertThat(one.passes(BOB, 1)).isOne();
    }

    @Test
    void aSharedKeyIsReadFromAndResetInTheStore() {
        Policy policy = shared(byIp("p", perHour(5)));
        start(policy).passes(ALICE, 3);

        assertThat(remaining(start(policy))).isEqualTo(2);
        assertThat(reset(start(policy), BOB)).isZero();
        assertThat(reset(start(policy), ALICE)).isOne();

        assertThat(store.announcements).containsOnly("reset p");
        assertThat(remaining(start(policy))).isEqualTo(5);
    }

    @Test
    void withTheStoreSilentTheMirrorIsShown() {
        TestGateway one = start(shared(byIp("p", perHour(5))));
        one.passes(ALICE, 3);
        store.silent = true;

        assertThat(remaining(one)).isEqualTo(2);
    }

    private static long remaining(TestGateway instance) {
        return instance.balance("p", ALICE).remaining();
    }

    private static KeyInspector keys(TestGateway instance) {
        return instance.policy("p").keys();
    }

    private static List<KeyStanding> standings(List<KeyInspector.Report> reports) {
        return reports.stream().map(KeyInspector.Report::standing).toList();
    }

    private static long reset(TestGateway instance, Caller caller) {
        return reset(keys(instance).refillsOf(caller, selectors -> !selectors.isEmpty()));
    }

    private static long reset(List<Refill> refills) {
        return refills.stream().filter(Refill::reset).count();
    }

    private TestGateway start(Policy policy) {
        return new TestGateway(store).load(policy);
    }
}
