package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Sha256;
import io.github.headgate.core.policy.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Engines that share a store which answers. */
class FleetTest {

    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");
    private static final TestCaller BOB = TestCaller.at("192.0.2.2");

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @Test
    void aSharedRuleNeedsAStore() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RateLimitEngine.compile(PolicySet.of(shared(byIp("p", perHour(1)))), ticker, null));
    }

    @Test
    void f1AKeyKnownToBeThrottledIsRefusedWithoutAskingStoreOrGate() {
        FleetInstance one = start(shared(byIp("p", perMinute(2))));
        RecordingTerms gate = new RecordingTerms(true);
        assertThat(one.passes(ALICE, 9)).isEqualTo(2);

        assertThat(one.send(ALICE, gate).join()).isInstanceOf(Evaluation.Limited.class);

        assertThat(store.spends).hasSize(2);
        assertThat(gate.askedWith).isEmpty();
        assertThat(one.engine.budgets("p").sample(1).get(0).refused()).isEqualTo(8);
    }

    @Test
    void f1OneRequestAsksForALastPlaceAndTheOthersLearnFromItsAnswer() {
        FleetInstance one = start(shared(byIp("p", perMinute(2))));
        one.passes(ALICE, 1);
        store.slow = true;

        List<CompletableFuture<Evaluation>> racing =
                Stream.generate(() -> one.send(ALICE)).limit(5).toList();
        store.answerNext();

        assertThat(store.spends).hasSize(2);
        assertThat(racing.get(0).getNow(null)).isInstanceOf(Evaluation.Admitted.class);
        assertThat(racing.subList(1, 5)).allMatch(each -> each.getNow(null) instanceof Evaluation.Limited);
    }

    @Test
    void f1ThoseWhoWaitedGetAPlaceThatTheFirstDidNotTake() {
        FleetInstance one = start(shared(byIp("p", perMinute(1))));
        store.slow = true;

        CompletableFuture<Evaluation> shed = one.send(ALICE, new RecordingTerms(false));
        CompletableFuture<Evaluation> next = one.send(ALICE);
        store.answerAll();

        assertThat(shed.getNow(null)).isInstanceOf(Evaluation.GateClosed.class);
        assertThat(next.getNow(null)).isInstanceOf(Evaluation.Admitted.class);
    }

    @Test
    void f3ThoseWhoWaitedForASilentStoreDoNotWaitAgain() {
        FleetInstance one = start(shared(byIp("p", perMinute(1))));
        store.onFailure = RedisOptions.OnFailure.DENY;
        store.slow = true;

        List<CompletableFuture<Evaluation>> racing = List.of(one.send(ALICE), one.send(ALICE));
        store.loseNext();

        assertThat(store.spends).hasSize(1);
        assertThat(racing).allMatch(each -> each.getNow(null) instanceof Evaluation.Unavailable);
    }

    @Test
    void f1ARefusalByTheStoreIsRememberedUntilItsTime() {
        Policy policy = shared(byIp("p", perMinute(1)));
        start(policy).passes(ALICE, 1);
        FleetInstance other = start(policy);

        assertThat(other.passes(ALICE, 5)).isZero();
        assertThat(store.spends).hasSize(2);
        ticker.advance(Duration.ofMinutes(1));
        assertThat(other.passes(ALICE, 5)).isOne();
    }

    @Test
    void f1WhatTheStoreAdmitsWithinItsRoundingIsAdmitted() {
        Policy policy = shared(byIp("p", perMinute(2)));
        start(policy).passes(ALICE, 2);
        ticker.advance(Duration.ofSeconds(30).minusNanos(1));

        assertThat(start(policy).decide(ALICE)).isInstanceOf(Evaluation.Admitted.class);
    }

    @Test
    void f1ASlowAnswerDoesNotMakeTheMirrorStricterThanTheStore() {
        FleetInstance one = start(shared(byIp("p", perMinute(1))));
        store.slow = true;
        CompletableFuture<Evaluation> first = one.send(ALICE);
        ticker.advance(Duration.ofSeconds(10));
        store.answerNext();
        store.slow = false;

        assertThat(first.join()).isInstanceOf(Evaluation.Admitted.class);
        assertThat(((Evaluation.Limited) one.decide(ALICE)).waitNanos()).isEqualTo(50_000_000_000L);
    }

    @Test
    void f1ALocalRefusalNeverReachesTheStoreAndASharedOneCostsNothingLocally() {
        FleetInstance one =
                start(byIp("local", perHour(2)), shared(Policy.of("all", RateRule.of(List.of(), perHour(3)))));
        assertThat(one.passes(ALICE, 5)).isEqualTo(2);
        assertThat(store.spentBy("all")).isEqualTo(2);
        start(shared(Policy.of("all", RateRule.of(List.of(), perHour(3))))).passes(BOB, 1);

        assertThat(one.passes(BOB, 5)).isZero();

        assertThat(one.engine
                        .budgets("local")
                        .of(BOB, 1)
                        .get(0)
                        .windows()
                        .get(0)
                        .remaining())
                .isEqualTo(2);
    }

    @Test
    void f1TheLoserOfALocalRaceIsRefunded() {
        FleetInstance one = start(byIp("local", perHour(1)), shared(byIp("fleet", perHour(2))));
        store.slow = true;
        CompletableFuture<Evaluation> winner = one.send(ALICE);
        CompletableFuture<Evaluation> loser = one.send(ALICE);
        assertThat(store.spentBy("fleet")).isEqualTo(2);

        store.answerNext();
        store.answerNext();

        assertThat(winner.join()).isInstanceOf(Evaluation.Admitted.class);
        assertThat(((Evaluation.Limited) loser.join()).violated()).containsExactly("local");
        assertThat(store.spentBy("fleet")).isEqualTo(1);
        assertThat(one.engine.peek(List.of("fleet"), ALICE, Terms.PLAIN)).isInstanceOf(Evaluation.Admitted.class);
    }

    @Test
    void f1WhatOneClusterSlotTookIsRefundedWhenAnotherRefuses() {
        Policy all = shared(Policy.of("all", RateRule.of(List.of(), perHour(1))));
        start(all).passes(BOB, 1);
        store.clustered = true;

        assertThat(start(shared(byIp("own", perHour(5))), all).decide(ALICE)).isInstanceOf(Evaluation.Limited.class);

        assertThat(store.adjustments).extracting(RemoteStore.Claim::amount).containsExactly(-1.0);
        assertThat(store.spentBy("own")).isZero();
    }

    @Test
    void r6BehindAClosedGateTheStoreIsOnlyReadAndItsRefusalOutranksTheGate() {
        Policy policy = shared(byIp("p", perHour(1)));
        FleetInstance one = start(policy);
        RecordingTerms closed = new RecordingTerms(false);
        assertThat(one.send(ALICE, closed).join()).isInstanceOf(Evaluation.GateClosed.class);
        assertThat(store.adjustments).isEmpty();
        assertThat(one.engine.liveKeys()).isZero();
        assertThat(start(policy).passes(ALICE, 1)).isOne();

        assertThat(one.send(ALICE, closed).join()).isInstanceOf(Evaluation.Limited.class);
        assertThat(closed.askedWith).hasSize(2);
    }

    @Test
    void r9ADryPolicyThatOnlyTheStoreKnowsToRefuseSpendsInNoneOfItsRules() {
        Policy dry = shared(Policy.of("dry", RateRule.of(BY_IP, perHour(9)), RateRule.of(List.of(), perHour(1)))
                .asDryRun());
        start(dry).passes(BOB, 1);
        FleetInstance one = start(dry, shared(byIp("live", perHour(9))));

        assertThat(one.decide(ALICE).wouldReject()).containsExactly("dry");
        assertThat(store.adjustments).hasSize(1);
        RecordingTerms gate = new RecordingTerms(true);
        assertThat(one.send(ALICE, gate).join().wouldReject()).containsExactly("dry");

        assertThat(gate.askedWith).containsExactly(List.of("dry"));
        assertThat(store.adjustments)
                .as("the second time it was known in advance")
                .hasSize(1);
        assertThat(store.spentBy("dry")).isEqualTo(2);
        assertThat(store.spentBy("live")).isEqualTo(2);
    }

    @Test
    void r14AChargeReachesStoreAndMirrorAtTheFactorsPrice() {
        FleetInstance one = start(shared(charging("p", perHour(10), Set.of(), "x-cost")));

        Evaluation.Admitted charged = one.engine.charge(one.attached, ALICE, policy -> 0.5, receipt(200, 3L));

        assertThat(charged.remaining()).isEqualTo(2);
        assertThat(store.spentBy("p")).isEqualTo(6);
        assertThat(((Evaluation.Admitted) one.engine.peek(one.attached, ALICE, Terms.PLAIN)).remaining())
                .isEqualTo(4);
    }

    @Test
    void g2AWindowAddedWhileTheStoreAnswersStartsFull() {
        FleetInstance one = start(shared(byIp("p", perHour(9))));
        store.slow = true;
        CompletableFuture<Evaluation> pending = one.send(ALICE);
        RateLimitEngine.compile(PolicySet.of(shared(byIp("p", perHour(9), perMinute(3)))), ticker, store, one.engine);

        store.answerNext();

        assertThat(((Evaluation.Admitted) pending.join()).remaining()).isEqualTo(2);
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
        RateRule charged =
                new RateRule(List.of(), List.of(perHour(9)), 1, new Charge(Set.of(403, 401), "X-Cost"), Store.LOCAL);

        start(shared(Policy.of("p", keyed, keyed, charged))).decide(ALICE.with(tenant, "a\nb"));

        String tag = ":{" + Sha256.hex("a9:192.0.2.1v3:a\nb") + "}";
        String unkeyed = ruleName("[];[401, 403]x-cost;0");
        assertThat(store.spends.get(0))
                .extracting(RemoteStore.Claim::key)
                .containsExactly(
                        ruleName("[ip, header:x-tenant];;0") + tag,
                        ruleName("[ip, header:x-tenant];;1") + tag,
                        unkeyed + ":{" + Sha256.hex(unkeyed) + "}");
    }

    private static String ruleName(String spelling) {
        return "p:" + Sha256.hex(spelling).substring(0, 12);
    }

    private FleetInstance start(Policy... policies) {
        return new FleetInstance(ticker, store, policies);
    }
}
