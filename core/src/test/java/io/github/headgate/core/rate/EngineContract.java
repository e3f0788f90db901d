package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.perSecond;
import static io.github.headgate.core.rate.Rules.receipt;
import static io.github.headgate.core.rate.Rules.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.table.NamedWindow;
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

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final TestRequest BOB = TestRequest.from("192.0.2.2");

    private RateFleet fleet;
    private List<String> attached;

    /** A store with no keys in it. */
    protected abstract StoreUnderTest newStore();

    /** How many take the requests in turn. */
    protected int instances() {
        return 1;
    }

    @BeforeEach
    protected void startStore() {
        fleet = new RateFleet(newStore(), instances());
    }

    @Test
    protected void r1EveryRuleOfEveryPolicyMustAdmit() {
        load(
                byIp("wide", perMinute(10)),
                Policy.of("two", RateRule.of(BY_IP, perMinute(9)), RateRule.of(BY_IP, perMinute(2))));

        assertThat(passes(ALICE, 5)).isEqualTo(2);
        assertThat(refusal(ALICE).rejection().policies()).containsExactly("two");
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
        assertThat(refusal(ALICE).rejection().limit()).isEqualTo(20);
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofMillis(100));
    }

    @Test
    protected void r5CostIsTakenFromTheBurst() {
        load(Policy.of("p", rule(BY_IP, perMinute(10), 4, null)));

        assertThat(admission(ALICE).rate().remaining()).isOne();
        assertThat(admission(ALICE).rate().remaining()).isZero();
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
            fleet.advance(Duration.ofDays(30).minusMillis(1));
            assertThat(passes(ALICE, 1)).isZero();
            fleet.advance(Duration.ofMillis(1));
        }
    }

    @Test
    protected void r6ARefusedRequestCostsNothing() {
        load(byIp("own", perMinute(3)), Policy.of("shared", RateRule.of(List.of(), perMinute(10))));

        assertThat(passes(ALICE, 10)).isEqualTo(3);
        assertThat(IntStream.range(0, 10)
                        .map(i -> passes(TestRequest.from("198.51.100." + i), 1))
                        .sum())
                .isEqualTo(7);
    }

    @Test
    protected void r6AShedRequestCostsNothingAndARefusalOutranksTheShedding() {
        load(byIp("p", perMinute(1)), policy("busy", permits(1)));
        List<Ticket> running = IntStream.range(0, instances())
                .mapToObj(i -> fleet.decide(List.of("busy"), BOB))
                .toList();

        assertThat(running).allMatch(Ticket::isAdmitted);
        assertThat(refusal(ALICE).rejection().reason()).isEqualTo(Reason.SHED);
        assertThat(fleet.decide(List.of("p"), ALICE).isAdmitted()).isTrue();
        assertThat(refusal(ALICE).rejection().reason()).isEqualTo(Reason.OVER_RATE);
    }

    @Test
    protected void r6RacingRequestsGetExactlyTheBudget() throws Exception {
        load(byIp("p", perMinute(5)));
        ExecutorService threads = Executors.newFixedThreadPool(12);
        try {
            for (int round = 0; round < 20; round++) {
                TestRequest caller = TestRequest.from("198.51.100." + round);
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
            RateStanding admitted = admission(ALICE).rate();
            assertThat(admitted.remaining()).isEqualTo(3 - spent);
            assertThat(Duration.ofNanos(admitted.resetNanos())).isEqualTo(Duration.ofSeconds(20L * spent));
        }
        assertThat(refusal(ALICE).rate().window()).isEqualTo(new NamedWindow("p", "p", perMinute(3)));
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofSeconds(20));
    }

    @Test
    protected void r7TheWindowWithTheLeastRemainingIsReported() {
        load(byIp("a", perSecond(100), perHour(10)), byIp("b", perMinute(10)), dry(byIp("dry", perMinute(2))));

        assertThat(admission(ALICE).rate().window()).isEqualTo(new NamedWindow("a", "a.2", perHour(10)));
    }

    @Test
    protected void r7RemainingFollowsTheFactorButNeverPassesTheLimit() {
        load(byIp("p", perMinute(10)));

        fleet.setFactor("p", 0.5);
        assertThat(admission(ALICE).rate().remaining()).isEqualTo(4);
        fleet.setFactor("p", 4);
        assertThat(admission(BOB).rate().remaining()).isEqualTo(10);
    }

    @Test
    protected void r8TheRefusingWindowGivesTheLimit() {
        load(byIp("p", perSecond(100), perHour(10)));

        assertThat(passes(ALICE, 10)).isEqualTo(10);
        assertThat(refusal(ALICE).rate().window().window()).isEqualTo(perHour(10));
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofMinutes(6));
    }

    @Test
    protected void r8TheFirstRefusingRuleIsNamedAndTheLongestWaitIsEnough() {
        load(byIp("route", perSecond(2)), byIp("service", new Window(4, Duration.ofMinutes(1), 2)));

        assertThat(passes(ALICE, 2)).isEqualTo(2);
        assertThat(refusal(ALICE).rate().window().policy()).isEqualTo("route");
        assertThat(refusal(ALICE).rejection().policies()).containsExactly("route", "service");
        assertThat(waitOf(ALICE)).isEqualTo(Duration.ofSeconds(15));

        fleet.advance(Duration.ofSeconds(15));
        attached.forEach(policy -> fleet.setFactor(policy, 0.01));
        assertThat(passes(ALICE, 1)).isOne();
    }

    @Test
    protected void r9DryPoliciesAreReportedAndRefuseNothing() {
        load(dry(byIp("one", perMinute(1))), dry(byIp("two", perMinute(2))), byIp("live", perMinute(3)));

        assertThat(admission(ALICE).wouldReject()).isEmpty();
        assertThat(admission(ALICE).wouldReject()).containsExactly("one");
        assertThat(admission(ALICE).wouldReject()).containsExactly("one", "two");
        assertThat(refusal(ALICE).wouldReject()).containsExactly("one", "two");
        assertThat(refusal(ALICE).rejection().policies()).containsExactly("live");
    }

    @Test
    protected void r9ADryPolicySpendsOnlyWhenAdmittedAndAllItsRulesPass() {
        Policy dry = policy("dry", DRY_RUN, RateRule.of(FOR_ALL, perMinute(2)), RateRule.of(BY_IP, perMinute(1)));
        load(dry, byIp("live", perMinute(2)));

        assertThat(passes(ALICE, 5)).isEqualTo(2);
        assertThat(admission(BOB).wouldReject()).isEmpty();
        assertThat(admission(TestRequest.from("192.0.2.3")).wouldReject()).containsExactly("dry");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.7, 1.5})
    protected void r10TheFactorScalesTheRate(double factor) {
        load(byIp("p", perSecond(100)));
        fleet.setFactor("p", factor);
        int passed = 0;
        for (int step = 0; step < 1000; step++) {
            while (passes(ALICE, 1) == 1) {
                passed++;
            }
            fleet.advance(Duration.ofMillis(100));
        }

        assertThat(passed / 100.0).isCloseTo(100 * factor, within(2 * factor));
    }

    @Test
    protected void r10AFullBucketAdmitsHoweverLowTheFactor() {
        load(byIp("p", perSecond(1)));
        fleet.setFactor("p", 0.1);
        List<Integer> seconds = new ArrayList<>();
        for (int second = 0; second <= 30; second++) {
            if (passes(ALICE, 1) == 1) {
                seconds.add(second);
            }
            fleet.advance(Duration.ofSeconds(1));
        }

        assertThat(seconds).containsExactly(0, 10, 20, 30);
    }

    /** Whether the store remembers at which factor a key has spent. */
    protected boolean knowsPrices() {
        return true;
    }

    @ParameterizedTest
    @CsvSource({"1, 998", "0.5, 499"})
    protected void r10PastRequestsCountAtTheirPlainCostOnceTheFactorIsBack(double later, long remaining) {

        load(byIp("p", new Window(1000, Duration.ofDays(30))));
        fleet.setFactor("p", 0.0001);
        assertThat(passes(ALICE, 2)).isOne();

        fleet.setFactor("p", later);
        assertThat(fleet.decide(attached, ALICE).findings().rate().remaining())
                .isEqualTo(knowsPrices() ? remaining : 0);
    }

    @Test
    protected void r10AChangeOfQuotaDoesNotMakeASurchargeLast() {

        load(byIp("p", new Window(1000, Duration.ofDays(30))));
        fleet.setFactor("p", 0.0001);
        passes(ALICE, 1);
        fleet.setFactor("p", 1);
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

        List<Ticket> running =
                Stream.generate(() -> fleet.decide(attached, ALICE)).limit(5).toList();
        assertThat(exchanges(5, receipt(200, null))).isEqualTo(2);

        for (Ticket ticket : running) {
            fleet.serve(ticket, receipt(200, Long.MAX_VALUE));
            // Each instance knows at least of its own charges.
            assertThat(Stream.generate(() -> waitOf(ALICE)).limit(instances())).anyMatch(wait -> wait.toDays() > 365);
        }
    }

    @Test
    protected void aForecastSpendsNothing() {
        load(byIp("p", perMinute(1)));

        assertThat(fleet.forecast(attached, ALICE).isAdmitted()).isTrue();
        assertThat(passes(ALICE, 2)).isOne();
        assertThat(fleet.forecast(attached, ALICE).reason()).isEqualTo(Reason.OVER_RATE);
    }

    @Test
    protected void g2AnUnchangedRuleKeepsItsBudgetWhereverItMoves() {
        RateRule kept = RateRule.of(BY_IP, perHour(2));
        load(policy("p", DRY_RUN, kept));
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
        fleet.advance(Duration.ofSeconds(1));

        load(byIp("p", perHour(5), perSecond(100), perMinute(50)));
        assertThat(admission(ALICE).rate().remaining()).isOne();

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
        fleet.load(policies);
        attached = Stream.of(policies).map(Policy::name).toList();
    }

    private int passes(TestRequest caller, int requests) {
        int passed = 0;
        for (int i = 0; i < requests; i++) {
            passed += fleet.decide(attached, caller).isAdmitted() ? 1 : 0;
        }
        return passed;
    }

    private int exchanges(int requests, Receipt receipt) {
        for (int passed = 0; passed < requests; passed++) {
            Ticket ticket = fleet.decide(attached, ALICE);
            if (ticket.isRefused()) {
                return passed;
            }
            fleet.serve(ticket, receipt);
        }
        return requests;
    }

    private Findings admission(TestRequest caller) {
        Ticket ticket = fleet.decide(attached, caller);
        assertThat(ticket.reason()).isNull();
        return ticket.findings();
    }

    private Findings refusal(TestRequest caller) {
        Ticket ticket = fleet.decide(attached, caller);
        assertThat(ticket.reason()).isNotNull();
        return ticket.findings();
    }

    private Duration waitOf(TestRequest caller) {
        return Duration.ofNanos(refusal(caller).rate().resetNanos());
    }
}
