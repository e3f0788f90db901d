package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.CONDITIONAL;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.rule;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RedisOptions.OnFailure;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An engine whose store does not answer. */
class OutageTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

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
        TestGateway one = start(shared(Policy.of("p", rule(BY_IP, perHour(burst), cost, null))));
        store.instances = instances;
        store.reachable = false;

        assertThat(one.admit(ALICE).findings().rate().remaining()).isEqualTo(passing - 1);
        assertThat(one.passes(ALICE, 20)).isEqualTo(passing - 1);
        assertThat(store.exchanges).isEmpty();
    }

    @Test
    void f3LocalDividesTheRateOfSharedRulesOnly() {
        TestGateway one = start(shared(byIp("p", perMinute(60))), byIp("local", perMinute(20)));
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
        TestGateway one = start(shared(byIp("p", perHour(5))));
        one.passes(ALICE, 3);
        store.reachable = false;

        assertThat(one.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void f3ATimeoutFallsBackAtTheSameFactorAndKeepsADryRunDry() {
        TestGateway one =
                start(shared(byIp("p", perHour(4))), shared(byIp("paused", perHour(1))), policy("busy", permits(1)));
        store.silent = true;
        one.policy("p").pin(0.5, Duration.ofHours(1));
        one.policy("paused").suspend(Duration.ofHours(1));

        Ticket first = one.admit(ALICE);
        assertThat(one.decide(ALICE).reason()).isEqualTo(Reason.SHED);
        first.end();
        one.admit(ALICE).end();

        assertThat(one.refusal(ALICE).policies()).containsExactly("p");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void f3AllowLeavesOnlyTheLocalRules(boolean noticed) {
        TestGateway one = start(shared(byIp("p", perHour(1))), byIp("local", perHour(3)));
        fail(OnFailure.ALLOW, noticed);

        assertThat(one.passes(ALICE, 9)).isEqualTo(3);
    }

    @Test
    void f3AllowStillAsksForAPermit() {
        TestGateway one = start(shared(byIp("p", perHour(1))), policy("busy", permits(1)));
        fail(OnFailure.ALLOW, true);

        assertThat(one.admit(ALICE).findings().rate()).isNull();
        assertThat(one.decide(ALICE).reason()).isEqualTo(Reason.SHED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void f3DenyNamesTheFirstLiveSharedPolicySpendsNothingAndYieldsToALocalRefusal(boolean noticed) {
        TestGateway one = start(
                byIp("local", perHour(1)),
                dry(shared(byIp("dry", perHour(9)))),
                shared(policy("p", CONDITIONAL, RateRule.of(BY_IP, perHour(9)))));
        fail(OnFailure.DENY, noticed);

        Ticket denied = one.decide(ALICE);
        assertThat(denied.reason()).isEqualTo(Reason.STORE_UNREACHABLE);
        assertThat(denied.findings().rejection().policies()).containsExactly("p");
        assertThat(denied.findings().wouldReject()).isEmpty();
        assertThat(one.passes(ALICE.failing("p"), 1)).isOne();
        assertThat(one.decide(ALICE).reason()).isEqualTo(Reason.OVER_RATE);
    }

    @Test
    void r9ADryPolicyDeniesNothing() {
        TestGateway one = start(dry(shared(byIp("dry", perHour(1)))));
        fail(OnFailure.DENY, true);

        assertThat(one.passes(ALICE, 3)).isEqualTo(3);
    }

    @Test
    void f3ChargesAndTestsUseTheLocalShare() {
        TestGateway one = start(shared(charging("p", perHour(12), Set.of(), null)));
        store.instances = 3;
        assertThat(remaining(one)).isEqualTo(12);
        Ticket running = one.admit(ALICE);
        store.reachable = false;
        one.serve(running, OK);

        assertThat(remaining(one)).isEqualTo(3);
        assertThat(store.posts).isEmpty();
    }

    @Test
    void aChargeThatTheStoreMissesStillCountsHere() {
        TestGateway one = start(shared(charging("p", perHour(12), Set.of(), null)));
        Ticket running = one.admit(ALICE);
        store.silent = true;
        one.serve(running, OK);

        assertThat(remaining(one)).isEqualTo(11);
    }

    @Test
    void afterRecoveryDroppedMirrorsAreAskedOfTheStoreAndLocalRulesKeepTheirKeys() {
        TestGateway one = start(Policy.of(
                "p",
                RateRule.of(BY_IP, perHour(5)),
                RateRule.of(BY_IP, perHour(3)).withStore(Store.REDIS)));
        assertThat(one.passes(ALICE, 9)).isEqualTo(3);
        store.wipe();

        one.policy("p").keys().dropMirrors();

        assertThat(one.policy("p").keys().liveKeys()).isOne();
        assertThat(one.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void f3AStoreThatComesAndGoesGivesOneShareInAll() {
        TestGateway one = start(shared(byIp("p", perHour(20))));
        store.instances = 2;
        store.reachable = false;

        int passed = 0;
        for (int outage = 0; outage < 12; outage++) {
            passed += one.passes(ALICE, 30);
            one.policy("p").keys().dropMirrors();
        }

        assertThat(passed).isEqualTo(10);
    }

    private void fail(OnFailure onFailure, boolean noticed) {
        store.onFailure = onFailure;
        store.silent = true;
        store.reachable = !noticed;
    }

    private static long remaining(TestGateway instance) {
        return instance.admit(ALICE).findings().rate().remaining();
    }

    private TestGateway start(Policy... policies) {
        return new TestGateway(store).load(policies);
    }
}
