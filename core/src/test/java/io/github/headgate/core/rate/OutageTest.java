package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.receipt;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions.OnFailure;
import io.github.headgate.core.policy.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An engine whose store does not answer. */
class OutageTest {

    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @ParameterizedTest
    @CsvSource({
        "1, 12, 1, 12",
        "2, 12, 1, 6",
        "3, 10, 1, 3",
        "4, 12, 1, 3",
        "20, 12, 1, 1",
        "2, 12, 2, 3",
        "3, 12, 2, 2",
        "9, 12, 5, 1"
    })
    void f3LocalDividesTheBurstButNeverBelowTheCost(int instances, long burst, long cost, int passing) {
        FleetInstance one =
                start(shared(Policy.of("p", new RateRule(BY_IP, List.of(perHour(burst)), cost, null, Store.LOCAL))));
        store.instances = instances;
        store.reachable = false;

        assertThat(((Evaluation.Admitted) one.decide(ALICE)).remaining()).isEqualTo(passing - 1);
        assertThat(one.passes(ALICE, 20)).isEqualTo(passing - 1);
        assertThat(store.spends).isEmpty();
    }

    @Test
    void f3LocalDividesTheRateOfSharedRulesOnly() {
        FleetInstance one = start(shared(byIp("p", perMinute(60))), byIp("local", perMinute(20)));
        store.instances = 4;
        store.reachable = false;
        one.passes(ALICE, 60);

        int passed = 0;
        for (int second = 0; second < 120; second++) {
            ticker.advance(Duration.ofSeconds(1));
            passed += one.passes(ALICE, 2);
        }

        assertThat(passed).isEqualTo(30);
    }

    @Test
    void f3WhatWasSpentBeforeTheOutageStillCounts() {
        FleetInstance one = start(shared(byIp("p", perHour(5))));
        one.passes(ALICE, 3);
        store.reachable = false;

        assertThat(one.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void f3ATimeoutFallsBackOnTheSameTermsWithoutAskingTheGateAgain() {
        FleetInstance one = start(shared(byIp("p", perHour(4))), shared(byIp("paused", perHour(1))));
        store.silent = true;
        RecordingTerms closed = new RecordingTerms(false);
        Terms halved = new Terms() {
            @Override
            public double factorFor(String policy) {
                return 0.5;
            }

            @Override
            public boolean isSuspended(String policy) {
                return policy.equals("paused");
            }
        };

        assertThat(one.send(ALICE, closed).join()).isInstanceOf(Evaluation.GateClosed.class);
        assertThat(closed.askedWith).hasSize(1);
        assertThat(one.send(ALICE, halved).join()).isInstanceOf(Evaluation.Admitted.class);
        assertThat(one.send(ALICE, halved).join()).isInstanceOf(Evaluation.Admitted.class);
        assertThat(((Evaluation.Limited) one.send(ALICE, halved).join()).violated())
                .containsExactly("p");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void f3AllowLeavesOnlyTheLocalRules(boolean noticed) {
        FleetInstance one = start(shared(byIp("p", perHour(1))), byIp("local", perHour(3)));
        fail(OnFailure.ALLOW, noticed);

        assertThat(one.passes(ALICE, 9)).isEqualTo(3);
    }

    @Test
    void f3AllowStillAsksTheGate() {
        FleetInstance one = start(shared(byIp("p", perHour(1))));
        fail(OnFailure.ALLOW, true);

        assertThat(one.decide(ALICE)).isEqualTo(Evaluation.Admitted.UNLIMITED);
        assertThat(one.send(ALICE, new RecordingTerms(false)).join()).isInstanceOf(Evaluation.GateClosed.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void f3DenyNamesTheFirstLiveSharedPolicySpendsNothingAndYieldsToALocalRefusal(boolean noticed) {
        FleetInstance one = start(
                byIp("local", perHour(1)), shared(byIp("dry", perHour(9))).asDryRun(), shared(byIp("p", perHour(9))));
        fail(OnFailure.DENY, noticed);

        assertThat(one.decide(ALICE)).isEqualTo(new Evaluation.Unavailable("p", List.of()));
        assertThat(one.engine.check(List.of("local"), ALICE)).isInstanceOf(Evaluation.Admitted.class);
        assertThat(one.decide(ALICE)).isInstanceOf(Evaluation.Limited.class);
    }

    @Test
    void r9ADryPolicyDeniesNothing() {
        FleetInstance one = start(shared(byIp("dry", perHour(1))).asDryRun());
        fail(OnFailure.DENY, true);

        assertThat(one.passes(ALICE, 3)).isEqualTo(3);
    }

    @Test
    void f3ChargesAndPeeksUseTheLocalShare() {
        FleetInstance one = start(shared(charging("p", perHour(12), Set.of(), null)));
        store.instances = 3;
        assertThat(remaining(one)).isEqualTo(12);
        store.reachable = false;

        one.engine.charge(one.attached, ALICE, Terms.PLAIN, receipt(200, null));

        assertThat(remaining(one)).isEqualTo(3);
        assertThat(store.adjustments).isEmpty();
    }

    @Test
    void aChargeThatTheStoreMissesStillCountsHere() {
        FleetInstance one = start(shared(charging("p", perHour(12), Set.of(), null)));
        store.silent = true;

        one.engine.charge(one.attached, ALICE, Terms.PLAIN, receipt(200, null));

        assertThat(remaining(one)).isEqualTo(11);
    }

    @Test
    void afterRecoveryDroppedMirrorsAreAskedOfTheStoreAndLocalRulesKeepTheirKeys() {
        FleetInstance one = start(Policy.of(
                "p", RateRule.of(BY_IP, perHour(5)), new RateRule(BY_IP, List.of(perHour(3)), 1, null, Store.REDIS)));
        assertThat(one.passes(ALICE, 9)).isEqualTo(3);
        store.wipe();

        one.engine.budgets("p").dropMirrors();

        assertThat(one.engine.liveKeys()).isOne();
        assertThat(one.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void f3AStoreThatComesAndGoesGivesOneShareInAll() {
        FleetInstance one = start(shared(byIp("p", perHour(20))));
        store.instances = 2;
        store.reachable = false;

        int passed = 0;
        for (int outage = 0; outage < 12; outage++) {
            passed += one.passes(ALICE, 30);
            one.engine.budgets("p").dropMirrors();
        }

        assertThat(passed).isEqualTo(10);
    }

    private void fail(OnFailure onFailure, boolean noticed) {
        store.onFailure = onFailure;
        store.silent = true;
        store.reachable = !noticed;
    }

    private static long remaining(FleetInstance instance) {
        return ((Evaluation.Admitted) instance.engine.peek(instance.attached, ALICE, Terms.PLAIN)).remaining();
    }

    private FleetInstance start(Policy... policies) {
        return new FleetInstance(ticker, store, policies);
    }
}
