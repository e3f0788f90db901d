package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Engines that pay for busy keys in advance. */
class LeasedFleetTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final Policy LARGE = shared(byIp("p", perHour(1000)));

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @BeforeEach
    void allowLeases() {
        store.leaseLife = Duration.ofSeconds(1);
    }

    @Test
    void aBusyKeySavesRoundTripsAndStillCountsDownOneByOne() {
        TestGateway one = start(LARGE);

        for (int spent = 1; spent <= 100; spent++) {
            assertThat(one.admit(ALICE).findings().rate().remaining()).isEqualTo(1000 - spent);
        }

        assertThat(store.exchanges).hasSize(12);
    }

    @Test
    void f1WhatALeaseDidNotUseGoesBack() {
        start(LARGE).passes(ALICE, 6);
        assertThat(store.spentBy("p")).isEqualTo(4 + 8);

        store.runScheduled();

        assertThat(store.spentBy("p")).isEqualTo(6);
    }

    @Test
    void aLeaseIsPaidAtTheFactorsPrice() {
        TestGateway one = start(shared(byIp("p", perHour(10_000))));
        one.policy("p").pin(0.125, Duration.ofHours(1));
        one.passes(ALICE, 6);
        assertThat(store.exchanges).hasSize(4);
        assertThat(store.spentBy("p")).isEqualTo(8 * (4 + 8));

        store.runScheduled();

        assertThat(store.spentBy("p")).isEqualTo(8 * 6);
    }

    @Test
    void aLeaseThatTheStoreDeclinesCoversNothing() {
        TestGateway one = start(shared(byIp("p", perHour(10_000))));
        one.policy("p").pin(1 / 5000.0, Duration.ofHours(1));
        one.passes(ALICE, 1);
        one.policy("p").pin(0.5, Duration.ofHours(1));
        one.passes(ALICE, 9);

        assertThat(store.exchanges).hasSize(10);
        assertThat(store.spentBy("p")).isEqualTo(5018);
    }

    @Test
    void aDryRunTakesNoLease() {
        start(dry(LARGE)).passes(ALICE, 20);

        assertThat(store.exchanges).hasSize(20);
        assertThat(store.spentBy("p")).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void r6ACoveredRequestThatAnotherRuleRefusesCostsNothing(boolean leaseEndsMeanwhile) {
        Policy small = shared(byIp("small", perHour(5)));
        TestGateway one = start(LARGE, small);
        one.passes(ALICE, 4);
        start(small).passes(ALICE, 1);
        store.slow = true;
        Ticket refused = one.engine.admit(ALICE);
        if (leaseEndsMeanwhile) {
            store.runScheduled();
        }

        store.answerNext();
        store.runScheduled();

        assertThat(refused.reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(store.spentBy("p")).isEqualTo(4);
    }

    @Test
    void aLostAnswerDoesNotStopLaterLeases() {
        TestGateway one = start(LARGE);
        one.passes(ALICE, 3);
        store.silent = true;
        one.passes(ALICE, 1);
        store.silent = false;

        one.passes(ALICE, 9);

        assertThat(store.exchanges).hasSize(5);
    }

    @Test
    void aCallerThatThrowsDoesNotStopLaterLeases() {
        TestGateway one = start(LARGE);
        one.passes(ALICE, 3);
        Iterator<String> onlyOnce = List.of(ALICE.address()).iterator();
        TestRequest faulty = new TestRequest("") {
            @Override
            public String address() {
                return onlyOnce.next();
            }
        };
        assertThatThrownBy(() -> one.decide(faulty)).isInstanceOf(NoSuchElementException.class);

        one.passes(ALICE, 9);

        assertThat(store.exchanges).hasSize(4);
    }

    @Test
    void f1HoweverAnswersAndLeasesInterleaveTheStoreEndsWithExactlyWhatWasAdmitted() {
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            store.wipe();
            store.slow = true;
            store.clustered = seed % 2 == 0;
            Policy all = shared(Policy.of("all", RateRule.of(List.of(), perHour(1000))));
            Policy[] policies = {byIp("local", perHour(25)), shared(byIp("own", perHour(40))), all};
            List<TestGateway> fleet = List.of(start(policies), start(policies), start(policies));
            List<Ticket> requests = new ArrayList<>();
            for (int step = 0; step < 2000; step++) {
                int client = random.nextInt(1 + random.nextInt(40));
                requests.add(fleet.get(random.nextInt(3)).engine.admit(TestRequest.from("client-" + client)));
                if (random.nextInt(8) == 0) {
                    store.answerAll();
                }
                if (random.nextInt(50) == 0) {
                    store.runScheduled();
                }
            }
            store.answerAll();
            store.runScheduled();

            long admitted = requests.stream().filter(Ticket::isAdmitted).count();
            assertThat(admitted).as("seed %d", seed).isBetween(950L, 1000L);
            assertThat(store.spentBy("all")).as("seed %d", seed).isEqualTo((double) admitted);
            assertThat(store.spentBy("own")).as("seed %d", seed).isEqualTo((double) admitted);
        }
    }

    private TestGateway start(Policy... policies) {
        return new TestGateway(store).load(policies);
    }
}
