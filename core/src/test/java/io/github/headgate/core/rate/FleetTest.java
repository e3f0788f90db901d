package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.receipt;
import static io.github.headgate.core.rate.Rules.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Engines that share a store which answers. */
class FleetTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final TestRequest BOB = TestRequest.from("192.0.2.2");

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @Test
    void aSharedRuleNeedsAStore() {
        assertThatIllegalArgumentException().isThrownBy(() -> new TestGateway().load(shared(byIp("p", perHour(1)))));
    }

    @Test
    void f1AKeyKnownToBeThrottledIsRefusedWithoutAskingTheStore() {
        TestGateway one = start(shared(byIp("p", perMinute(2))));

        assertThat(one.passes(ALICE, 10)).isEqualTo(2);

        assertThat(store.roundTrips).isEqualTo(2);
        assertThat(one.policy("p").keys().sample(service -> 1).get(0).standing().refused())
                .isEqualTo(8);
    }

    @Test
    void f1OneRequestAsksForALastPlaceAndTheOthersLearnFromItsAnswer() {
        TestGateway one = start(shared(byIp("p", perMinute(2))));
        one.passes(ALICE, 1);
        store.slow = true;

        List<Ticket> racing =
                Stream.generate(() -> one.engine.admit(ALICE)).limit(5).toList();
        store.answerNext();

        assertThat(store.exchanges).hasSize(2);
        assertThat(racing.get(0).isAdmitted()).isTrue();
        assertThat(racing.subList(1, 5)).allMatch(each -> each.reason() == Reason.OVER_RATE);
    }

    @Test
    void f1ThoseWhoWaitedGetAPlaceThatTheFirstDidNotTake() {
        TestGateway one = start(shared(byIp("p", perMinute(1))));
        store.slow = true;
        Ticket leaving = one.engine.admit(ALICE);
        Ticket next = one.engine.admit(ALICE);

        leaving.end();
        store.answerAll();

        assertThat(next.isAdmitted()).isTrue();
        assertThat(store.spentBy("p")).isOne();
    }

    @Test
    void f3ThoseWhoWaitedForASilentStoreDoNotWaitAgain() {
        TestGateway one = start(shared(byIp("p", perMinute(1))));
        store.onFailure = RedisOptions.OnFailure.DENY;
        store.slow = true;

        List<Ticket> racing = List.of(one.engine.admit(ALICE), one.engine.admit(ALICE));
        store.loseNext();

        assertThat(store.exchanges).hasSize(1);
        assertThat(racing).allMatch(each -> each.reason() == Reason.STORE_UNREACHABLE);
    }

    @Test
    void f1ARefusalByTheStoreIsRememberedUntilItsTime() {
        Policy policy = shared(byIp("p", perMinute(1)));
        start(policy).passes(ALICE, 1);
        TestGateway other = start(policy);

        assertThat(other.passes(ALICE, 5)).isZero();
        assertThat(store.exchanges).hasSize(2);
        ticker.advance(Duration.ofMinutes(1));
        assertThat(other.passes(ALICE, 5)).isOne();
    }

    @Test
    void f1WhatTheStoreAdmitsWithinItsRoundingIsAdmitted() {
        Policy policy = shared(byIp("p", perMinute(2)));
        start(policy).passes(ALICE, 2);
        ticker.advance(Duration.ofSeconds(30).minusNanos(1));

        assertThat(start(policy).passes(ALICE, 1)).isOne();
    }

    @Test
    void f1ASlowAnswerDoesNotMakeTheMirrorStricterThanTheStore() {
        TestGateway one = start(shared(byIp("p", perMinute(1))));
        store.slow = true;
        Ticket first = one.engine.admit(ALICE);
        ticker.advance(Duration.ofSeconds(10));
        store.answerNext();
        store.slow = false;

        assertThat(first.isAdmitted()).isTrue();
        assertThat(one.decide(ALICE).findings().rate().resetNanos()).isEqualTo(50_000_000_000L);
    }

    @Test
    void f1ALocalRefusalNeverReachesTheStoreAndASharedOneCostsNothingLocally() {
        TestGateway one =
                start(byIp("local", perHour(2)), shared(Policy.of("all", RateRule.of(List.of(), perHour(3)))));
        assertThat(one.passes(ALICE, 5)).isEqualTo(2);
        assertThat(store.spentBy("all")).isEqualTo(2);
        start(shared(Policy.of("all", RateRule.of(List.of(), perHour(3))))).passes(BOB, 1);

        assertThat(one.passes(BOB, 5)).isZero();

        assertThat(one.balance("local", BOB).remaining()).isEqualTo(2);
    }

    @Test
    void f1TheLoserOfALocalRaceIsRefunded() {
        TestGateway one = start(byIp("local", perHour(1)), shared(byIp("fleet", perHour(2))));
        store.slow = true;
        Ticket winner = one.engine.admit(ALICE);
        Ticket loser = one.engine.admit(ALICE);
        assertThat(store.spentBy("fleet")).isEqualTo(2);

        store.answerAll();

        assertThat(winner.isAdmitted()).isTrue();
        assertThat(loser.findings().rejection().policies()).containsExactly("local");
        assertThat(store.spentBy("fleet")).isEqualTo(1);
        store.silent = true;
        assertThat(one.balance("fleet", ALICE).remaining()).as("in the mirror").isOne();
    }

    @Test
    void f1WhatOneClusterSlotTookIsRefundedWhenAnotherRefuses() {
        Policy all = shared(Policy.of("all", RateRule.of(List.of(), perHour(1))));
        start(all).passes(BOB, 1);
        store.clustered = true;

        assertThat(start(shared(byIp("own", perHour(5))), all).decide(ALICE).reason())
                .isEqualTo(Reason.OVER_RATE);

        assertThat(store.posts).extracting(post -> termsOf(post).amounts()).containsExactly(List.of(-1.0));
        assertThat(store.spentBy("own")).isZero();
    }

    @Test
    void r6WithNoPermitTheStoreIsOnlyReadAndItsRefusalComesFirst() {
        Policy policy = shared(byIp("p", perHour(1)));
        TestGateway one = start(policy, policy("busy", permits(1)));
        one.policy("busy").limiterFor("orders").tryAcquire(Call.of(Priority.NORMAL, 0));

        assertThat(one.decide(ALICE).reason()).isEqualTo(Reason.SHED);
        assertThat(store.posts).isEmpty();
        assertThat(one.policy("p").keys().liveKeys()).isZero();

        assertThat(start(policy).passes(ALICE, 1)).isOne();
        assertThat(one.decide(ALICE).reason()).isEqualTo(Reason.OVER_RATE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void r9ADryPolicyThatOnlyTheStoreKnowsToRefuseSpendsInNoneOfItsRules(boolean clustered) {
        Policy dry = shared(policy("dry", DRY_RUN, RateRule.of(BY_IP, perHour(9)), RateRule.of(FOR_ALL, perHour(1))));
        start(dry).passes(BOB, 1);
        store.clustered = clustered;
        TestGateway one = start(dry, shared(byIp("live", perHour(9))));

        assertThat(one.admit(ALICE).findings().wouldReject()).containsExactly("dry");
        assertThat(one.admit(ALICE).findings().wouldReject()).containsExactly("dry");

        assertThat(store.posts).as("the second time it was known in advance").hasSize(clustered ? 1 : 0);
        assertThat(store.spentBy("dry")).isEqualTo(2);
        assertThat(store.spentBy("live")).isEqualTo(2);
    }

    @Test
    void r14AChargeReachesStoreAndMirrorAtTheFactorsPrice() {
        TestGateway one = start(shared(charging("p", perHour(10), Set.of(), "x-cost")));
        one.policy("p").pin(0.5, Duration.ofHours(1));

        Ticket charged = one.serve(one.admit(ALICE), receipt(200, 3L));

        assertThat(charged.findings().rate().remaining()).isEqualTo(2);
        assertThat(store.spentBy("p")).isEqualTo(6);
        store.silent = true;
        assertThat(one.policy("p")
                        .keys()
                        .of(ALICE, 0.5)
                        .get(0)
                        .standing()
                        .windows()
                        .get(0)
                        .remaining())
                .isEqualTo(2);
    }

    @Test
    void g2AWindowAddedWhileTheStoreAnswersStartsFull() {
        TestGateway one = start(shared(byIp("p", perHour(9))));
        store.slow = true;
        Ticket pending = one.engine.admit(ALICE);
        one.load(shared(byIp("p", perHour(9), perMinute(3))));

        store.answerNext();

        assertThat(pending.findings().rate().remaining()).isEqualTo(2);
    }

    @Test
    void f2AChangedQuotaAppliesToStoredKeys() {
        assertThat(start(shared(byIp("p", perHour(5)))).passes(ALICE, 9)).isEqualTo(5);
        assertThat(start(shared(byIp("p", perHour(10)))).passes(ALICE, 9)).isEqualTo(5);
    }

    @Test
    void f2TheStoredFormatOfKeysIsFixed() {
        Selector tenant = new Selector(Selector.Kind.HEADER, "X-Tenant");
        RateRule keyed = RateRule.of(List.of(Selector.IP, tenant), perHour(9));
        RateRule charged = rule(FOR_ALL, perHour(9), 1, new Charge(Set.of(403, 401), "X-Cost", null));

        start(shared(Policy.of("p", keyed, keyed, charged))).decide(ALICE.with(tenant, "a\nb"));

        String tag = ":{" + Sha256.hex("a9:192.0.2.1v3:a\nb") + "}";
        String unkeyed = ruleName("[];[401, 403]x-cost;0");
        assertThat(store.exchanges.get(0))
                .extracting(operation -> termsOf(operation).key())
                .containsExactly(
                        ruleName("[ip, header:x-tenant];;0") + tag,
                        ruleName("[ip, header:x-tenant];;1") + tag,
                        unkeyed + ":{" + Sha256.hex(unkeyed) + "}");
    }

    private static String ruleName(String spelling) {
        return "p:" + Sha256.hex(spelling).substring(0, 12);
    }

    private TestGateway start(Policy... policies) {
        return new TestGateway(store).load(policies);
    }

    private static Operation.OnBudget.Terms termsOf(Operation operation) {
        return ((Operation.OnBudget) operation).terms();
    }
}
