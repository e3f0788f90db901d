package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.perSecond;
import static io.github.headgate.core.rate.Rules.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. Method names start with the promise in docs/behaviour.md that they hold. */
public abstract class EngineContract {

    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");
    private static final TestCaller BOB = TestCaller.at("192.0.2.2");

    private StoreUnderTest store;
    private List<String> attached;

    /** A store with no keys in it. */
    protected abstract StoreUnderTest newStore();

    @BeforeEach
    protected void startStore() {
        store = newStore();
    }

    @Test
    protected void r1EveryRuleOfEveryPolicyMustAdmit() {
        load(
                byIp("wide", perMinute(10)),
                Policy.of("two", RateRule.of(BY_IP, perMinute(9)), RateRule.of(BY_IP, perMinute(2))));

        assertThat(passes(ALICE, 5)).isEqualTo(2);
        assertThat(refusal(ALICE).violated()).containsExactly("two");
    }

    @Test
    protected void r2APolicyNamedTwiceSpendsOnce() {
        load(byIp("a", perMinute(4)), byIp("b", perMinute(9)));
        attached = List.of("b", "a", "b", "a");

        assertThat(passes(ALICE, 9)).isEqualTo(4);
    }

    @Test
    protected void r4ValuesThatJoinToTheSameTextAreTwoBudgets() {
        Selector a = new Selector(Selector.Kind.HEADER, "A");
        Selector b = new Selector(Selector.Kind.HEADER, "B");
        load(Policy.of("p", RateRule.of(List.of(a, b), perMinute(1))));

        assertThat(passes(ALICE.with(a, "x|y").with(b, "z"), 2)).isOne();
        assertThat(passes(ALICE.with(a, "x").with(b, "y|z"), 2)).isOne();
        assertThat(passes(ALICE.with(a, "z").with(b, "x|y"), 2)).isOne();
        assertThat(passes(BOB.with(a, "x").with(b, "y|z"), 2)).isZero();
    }

    @Test
    protected void r4AConsumerNamedLikeAnAddressIsNotThatAddress() {
        load(Policy.of("p", RateRule.of(List.of(Selector.CREDENTIAL), perMinute(1))));

        assertThat(passes(ALICE, 2)).isOne();
        assertThat(passes(BOB.with(Selector.CREDENTIAL, ALICE.address()), 2)).isOne();
        assertThat(passes(BOB, 2)).isOne();
    }

    @Test
    protected void r5TheBurstPassesAtOnce() {
        load(byIp("p", new Window(10, Duration.ofSeconds(1), 20)));

        assertThat(passes(ALICE, 20)).isEqualTo(20);
        assertThat(refusal(ALICE).quota().window().burst()).isEqualTo(20);
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofMillis(100));
    }

    @Test
    protected void r5CostIsTakenFromTheBurst() {
        load(Policy.of("p", new RateRule(BY_IP, List.of(perMinute(10)), 4, null, Store.LOCAL)));

        assertThat(admission(ALICE).remaining()).isOne();
        assertThat(admission(ALICE).remaining()).isZero();
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofSeconds(12));
    }

    @Test
    protected void r5IdenticalRulesKeepABudgetEach() {
        RateRule rule = RateRule.of(BY_IP, perMinute(3));
        load(Policy.of("p", rule, rule));

        assertThat(passes(ALICE, 5)).isEqualTo(3);
    }

    @Test
    protected void r5OneRequestInThirtyDays() {
        load(byIp("p", new Window(1, Duration.ofDays(30))));

        for (int month = 0; month < 24; month++) {
            assertThat(passes(ALICE, 2)).isOne();
            store.advance(Duration.ofDays(30).minusMillis(1));
            assertThat(passes(ALICE, 1)).isZero();
            store.advance(Duration.ofMillis(1));
        }
    }

    @Test
    protected void r6ARefusedRequestCostsNothing() {
        load(byIp("own", perMinute(3)), Policy.of("shared", RateRule.of(List.of(), perMinute(10))));

        assertThat(passes(ALICE, 10)).isEqualTo(3);
        assertThat(IntStream.range(0, 10)
                        .map(i -> passes(TestCaller.at("198.51.100." + i), 1))
                        .sum())
                .isEqualTo(7);
    }

    @Test
    protected void r6AClosedGateCostsNothingAndIsNotAskedAfterARefusal() {
        load(byIp("p", perMinute(1)));
        Terms closed = new Terms() {
            @Override
            public double factorFor(String policy) {
                return 1;
            }

            @Override
            public boolean openGate(List<String> wouldReject) {
                return false;
            }
        };

        assertThat(store.evaluate(attached, ALICE, closed)).isInstanceOf(Evaluation.GateClosed.class);
        assertThat(store.peek(attached, ALICE, closed)).isInstanceOf(Evaluation.Admitted.class);
        assertThat(passes(ALICE, 1)).isOne();
        assertThat(store.evaluate(attached, ALICE, closed)).isInstanceOf(Evaluation.Limited.class);
    }

    @Test
    protected void r6RacingRequestsGetExactlyTheBudget() throws Exception {
        load(byIp("p", perMinute(5)));
        ExecutorService threads = Executors.newFixedThreadPool(12);
        try {
            for (int round = 0; round < 20; round++) {
                TestCaller caller = TestCaller.at("198.51.100." + round);
                CyclicBarrier start = new CyclicBarrier(12);
                Callable<Integer> race = () -> {
                    start.await();
                    return passes(caller, 1);
                };
                int passed = 0;
                for (Future<Integer> result : threads.invokeAll(Collections.nCopies(12, race))) {
                    passed += result.get();
                }
                assertThat(passed).isEqualTo(5);
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    protected void r7RemainingCountsDownAndResetIsWhenTheBucketIsFull() {
        load(byIp("p", perMinute(3)));

        for (int spent = 1; spent <= 3; spent++) {
            Evaluation.Admitted admitted = admission(ALICE);
            assertThat(admitted.remaining()).isEqualTo(3 - spent);
            assertThat(Duration.ofNanos(admitted.fullInNanos())).isEqualTo(Duration.ofSeconds(20L * spent));
        }
        assertThat(refusal(ALICE).quota()).isEqualTo(new Quota("p", "p", perMinute(3)));
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofSeconds(20));
    }

    @Test
    protected void r7TheWindowWithTheLeastRemainingIsReported() {
        load(
                byIp("a", perSecond(100), perHour(10)),
                byIp("b", perMinute(10)),
                byIp("dry", perMinute(2)).asDryRun());

        assertThat(admission(ALICE).quota()).isEqualTo(new Quota("a", "a.2", perHour(10)));
    }

    @Test
    protected void r7RemainingFollowsTheFactorButNeverPassesTheLimit() {
        load(byIp("p", perMinute(10)));

        assertThat(((Evaluation.Admitted) store.evaluate(attached, ALICE, policy -> 0.5)).remaining())
                .isEqualTo(4);
        assertThat(((Evaluation.Admitted) store.evaluate(attached, BOB, policy -> 4)).remaining())
                .isEqualTo(10);
    }

    @Test
    protected void r8TheRefusingWindowGivesTheLimit() {
        load(byIp("p", perSecond(100), perHour(10)));

        assertThat(passes(ALICE, 10)).isEqualTo(10);
        assertThat(refusal(ALICE).quota().window()).isEqualTo(perHour(10));
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofMinutes(6));
    }

    @Test
    protected void r8TheFirstRefusingRuleIsNamedAndTheLongestWaitIsEnough() {
        load(byIp("route", perSecond(2)), byIp("service", new Window(4, Duration.ofMinutes(1), 2)));

        assertThat(passes(ALICE, 2)).isEqualTo(2);
        assertThat(refusal(ALICE).quota().policy()).isEqualTo("route");
        assertThat(refusal(ALICE).violated()).containsExactly("route", "service");
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofSeconds(15));

        store.advance(Duration.ofSeconds(15));
        assertThat(store.evaluate(attached, ALICE, policy -> 0.01)).isInstanceOf(Evaluation.Admitted.class);
    }

    @Test
    protected void r9DryPoliciesAreReportedAndRefuseNothing() {
        load(byIp("one", perMinute(1)).asDryRun(), byIp("two", perMinute(2)).asDryRun(), byIp("live", perMinute(3)));

        assertThat(admission(ALICE).wouldReject()).isEmpty();
        assertThat(admission(ALICE).wouldReject()).containsExactly("one");
        assertThat(admission(ALICE).wouldReject()).containsExactly("one", "two");
        assertThat(refusal(ALICE).wouldReject()).containsExactly("one", "two");
        assertThat(refusal(ALICE).violated()).containsExactly("live");
    }

    @Test
    protected void r9ADryPolicySpendsOnlyWhenAdmittedAndAllItsRulesPass() {
        Policy dry = Policy.of("dry", RateRule.of(List.of(), perMinute(2)), RateRule.of(BY_IP, perMinute(1)))
                .asDryRun();
        load(dry, byIp("live", perMinute(2)));

        assertThat(passes(ALICE, 5)).isEqualTo(2);
        assertThat(admission(BOB).wouldReject()).isEmpty();
        assertThat(admission(TestCaller.at("192.0.2.3")).wouldReject()).containsExactly("dry");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.7, 1.5})
    protected void r10TheFactorScalesTheRate(double factor) {
        load(byIp("p", perSecond(100)));
        int passed = 0;
        for (int step = 0; step < 1000; step++) {
            while (store.evaluate(attached, ALICE, policy -> factor) instanceof Evaluation.Admitted) {
                passed++;
            }
            store.advance(Duration.ofMillis(100));
        }

        assertThat(passed / 100.0).isCloseTo(100 * factor, within(2 * factor));
    }

    @Test
    protected void r10AFullBucketAdmitsHoweverLowTheFactor() {
        load(byIp("p", perSecond(1)));
        List<Integer> seconds = new ArrayList<>();
        for (int second = 0; second <= 30; second++) {
            if (store.evaluate(attached, ALICE, policy -> 0.1) instanceof Evaluation.Admitted) {
                seconds.add(second);
            }
            store.advance(Duration.ofSeconds(1));
        }

        assertThat(seconds).containsExactly(0, 10, 20, 30);
    }

    /** An application's own store is told amounts alone. */
    protected boolean knowsPrices() {
        return true;
    }

    @ParameterizedTest
    @CsvSource({"1, 998", "0.5, 499"})
    protected void r10PastRequestsCountAtTheirPlainCostOnceTheFactorIsBack(double later, long remaining) {

        load(byIp("p", new Window(1000, Duration.ofDays(30))));
        store.evaluate(attached, ALICE, policy -> 0.0001);

        assertThat(store.evaluate(attached, ALICE, policy -> 0.0001)).isInstanceOf(Evaluation.Limited.class);
        assertThat(
                        store.evaluate(attached, ALICE, policy -> later) instanceof Evaluation.Admitted admitted
                                ? admitted.remaining()
                                : 0)
                .isEqualTo(knowsPrices() ? remaining : 0);
    }

    @Test
    protected void r10AChangeOfQuotaDoesNotMakeASurchargeLast() {

        load(byIp("p", new Window(1000, Duration.ofDays(30))));
        store.evaluate(attached, ALICE, policy -> 0.0001);
        load(byIp("p", new Window(10, Duration.ofDays(30))));

        assertThat(passes(ALICE, 20)).isEqualTo(knowsPrices() ? 9 : 0);
    }

    @Test
    protected void r14OnlyTheListedStatusesAreCharged() {
        load(charging("login", perMinute(5), Set.of(401), null));

        assertThat(exchanges(10, receipt(200, null))).isEqualTo(10);
        assertThat(exchanges(10, receipt(401, 3L))).isEqualTo(5);
    }

    @Test
    protected void r14TheReportedAmountIsChargedEvenIntoDebt() {
        load(charging("tokens", perMinute(100), Set.of(), "X-Tokens"));

        assertThat(exchanges(5, receipt(200, 0L))).isEqualTo(5);
        assertThat(exchanges(5, receipt(200, 40L))).isEqualTo(3);
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofMillis(21 * 600));
    }

    @Test
    protected void r14AMissingAmountIsTheCostAndAHugeOneDoesNotOverflow() {
        load(charging("tokens", perMinute(2), Set.of(), "X-Tokens"));

        assertThat(exchanges(5, receipt(200, null))).isEqualTo(2);
        for (int i = 0; i < 5; i++) {
            store.charge(attached, ALICE, Terms.PLAIN, receipt(200, Long.MAX_VALUE));
            assertThat(waitOf(ALICE)).isGreaterThan(Duration.ofDays(365));
        }
    }

    @Test
    protected void peekSpendsNothing() {
        load(byIp("p", perMinute(1)));

        assertThat(store.peek(attached, ALICE, Terms.PLAIN))
                .isEqualTo(new Evaluation.Admitted(new Quota("p", "p", perMinute(1)), 1, 0, List.of()));
        assertThat(passes(ALICE, 2)).isOne();
        assertThat(store.peek(attached, ALICE, Terms.PLAIN)).isInstanceOf(Evaluation.Limited.class);
    }

    @Test
    protected void g2AnUnchangedRuleKeepsItsBudgetWhereverItMoves() {
        RateRule kept = RateRule.of(BY_IP, perHour(2));
        load(Policy.of("p", kept).asDryRun());
        assertThat(passes(ALICE, 1)).isOne();

        load(byIp("new", perHour(9)), Policy.of("p", RateRule.of(List.of(), perHour(9)), kept));
        assertThat(passes(ALICE, 5)).isOne();
    }

    @Test
    protected void g2AChangedQuotaKeepsWhatWasSpent() {
        load(byIp("p", perHour(5)));
        assertThat(passes(ALICE, 9)).isEqualTo(5);

        load(byIp("p", perHour(10)));
        assertThat(passes(ALICE, 9)).isEqualTo(5);

        load(byIp("p", perHour(2)));
        assertThat(passes(ALICE, 1)).isZero();
    }

    @Test
    protected void g2WindowsMatchByPeriodThenByPosition() {
        load(byIp("p", perSecond(100), perHour(5)));
        assertThat(passes(ALICE, 3)).isEqualTo(3);
        store.advance(Duration.ofSeconds(1));

        load(byIp("p", perHour(5), perSecond(100), perMinute(50)));
        assertThat(admission(ALICE).remaining()).isOne();

        load(byIp("p", new Window(6, Duration.ofDays(1))));
        assertThat(passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    protected void g2OtherSelectorsOrAnotherPolicyMakeANewRule() {
        load(byIp("p", perHour(1)));
        assertThat(passes(ALICE, 2)).isOne();

        load(Policy.of("p", RateRule.of(List.of(Selector.CREDENTIAL), perHour(1))), byIp("q", perHour(1)));
        assertThat(passes(ALICE, 2)).isOne();
    }

    private void load(Policy... policies) {
        store.load(policies);
        attached = Stream.of(policies).map(Policy::name).toList();
    }

    private int passes(Caller caller, int requests) {
        int passed = 0;
        for (int i = 0; i < requests; i++) {
            passed += store.evaluate(attached, caller, Terms.PLAIN) instanceof Evaluation.Admitted ? 1 : 0;
        }
        return passed;
    }

    private int exchanges(int requests, Receipt receipt) {
        int passed = 0;
        while (passed < requests && passes(ALICE, 1) == 1) {
            store.charge(attached, ALICE, Terms.PLAIN, receipt);
            passed++;
        }
        return passed;
    }

    private Evaluation.Admitted admission(Caller caller) {
        return (Evaluation.Admitted) store.evaluate(attached, caller, Terms.PLAIN);
    }

    private Evaluation.Limited refusal(Caller caller) {
        return (Evaluation.Limited) store.evaluate(attached, caller, Terms.PLAIN);
    }

    private Duration waitOf(Caller caller) {
        return Duration.ofNanos(refusal(caller).waitNanos());
    }
}
