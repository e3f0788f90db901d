package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Engines that pay for busy keys in advance. */
class LeasedFleetTest {

    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");
    private static final Policy LARGE = shared(byIp("p", perHour(1000)));

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);

    @BeforeEach
    void allowLeases() {
        store.leaseLife = Duration.ofSeconds(1);
    }

    @Test
    void aBusyKeySavesRoundTripsAndStillCountsDownOneByOne() {
        FleetInstance one = start(LARGE);

        for (int spent = 1; spent <= 100; spent++) {
            assertThat(((Evaluation.Admitted) one.decide(ALICE)).remaining()).isEqualTo(1000 - spent);
        }

        assertThat(store.spends).hasSize(12);
    }

    @Test
    void f1WhatALeaseDidNotUseGoesBack() {
        start(LARGE).passes(ALICE, 6);
        assertThat(store.spentBy("p")).isEqualTo(4 + 8);

        store.endLeases();

        assertThat(store.spentBy("p")).isEqualTo(6);
    }

    @Test
    void aLeaseIsPaidAtTheFactorsPrice() {
        FleetInstance one = start(shared(byIp("p", perHour(10_000))));
        for (int i = 0; i < 6; i++) {
            one.send(ALICE, policy -> 0.125).join();
        }
        assertThat(store.spends).hasSize(4);
        assertThat(store.spentBy("p")).isEqualTo(8 * (4 + 8));

        store.endLeases();

        assertThat(store.spentBy("p")).isEqualTo(8 * 6);
    }

    @Test
    void aLeaseThatTheStoreDeclinesCoversNothing() {
        FleetInstance one = start(shared(byIp("p", perHour(10_000))));
        one.send(ALICE, policy -> 1 / 5000.0).join();

        for (int i = 0; i < 9; i++) {
            one.send(ALICE, policy -> 0.5).join();
        }

        assertThat(store.spends).hasSize(10);
        assertThat(store.spentBy("p")).isEqualTo(5018);
    }

    @Test
    void aDryRunTakesNoLease() {
        start(LARGE.asDryRun()).passes(ALICE, 20);

        assertThat(store.spends).hasSize(20);
        assertThat(store.spentBy("p")).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void r6ACoveredRequestThatAnotherRuleRefusesCostsNothing(boolean leaseEndsMeanwhile) {
        Policy small = shared(byIp("small", perHour(5)));
        FleetInstance one = start(LARGE, small);
        one.passes(ALICE, 4);
        start(small).passes(ALICE, 1);
        store.slow = true;
        CompletableFuture<Evaluation> refused = one.send(ALICE);
        if (leaseEndsMeanwhile) {
            store.endLeases();
        }

        store.answerNext();
        store.endLeases();

        assertThat(refused.join()).isInstanceOf(Evaluation.Limited.class);
        assertThat(store.spentBy("p")).isEqualTo(4);
    }

    @Test
    void aLostAnswerDoesNotStopLaterLeases() {
        FleetInstance one = start(LARGE);
        one.passes(ALICE, 3);
        store.silent = true;
        one.passes(ALICE, 1);
        store.silent = false;

        one.passes(ALICE, 9);

        assertThat(store.spends).hasSize(5);
    }

    @Test
    void aCallerThatThrowsDoesNotStopLaterLeases() {
        FleetInstance one = start(LARGE);
        one.passes(ALICE, 3);
        Iterator<String> onlyOnce = List.of(ALICE.address()).iterator();
        assertThatThrownBy(() -> one.send(onlyOnce::next).join()).isInstanceOf(NoSuchElementException.class);

        one.passes(ALICE, 9);

        assertThat(store.spends).hasSize(4);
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
            List<FleetInstance> fleet = List.of(start(policies), start(policies), start(policies));
            List<CompletableFuture<Evaluation>> requests = new ArrayList<>();
            for (int step = 0; step < 2000; step++) {
                int client = random.nextInt(1 + random.nextInt(40));
                requests.add(fleet.get(random.nextInt(3)).send(() -> "client-" + client));
                if (random.nextInt(8) == 0) {
                    store.answerAll();
                }
                if (random.nextInt(50) == 0) {
                    store.endLeases();
                }
            }
            store.answerAll();
            store.endLeases();

            long admitted = requests.stream()
                    .filter(request -> request.getNow(null) instanceof Evaluation.Admitted)
                    .count();
            assertThat(admitted).as("seed %d", seed).isBetween(950L, 1000L);
            assertThat(store.spentBy("all")).as("seed %d", seed).isEqualTo((double) admitted);
            assertThat(store.spentBy("own")).as("seed %d", seed).isEqualTo((double) admitted);
        }
    }

    private FleetInstance start(Policy... policies) {
        return new FleetInstance(ticker, store, policies);
    }
}
