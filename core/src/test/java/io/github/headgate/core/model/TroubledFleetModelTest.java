package io.github.headgate.core.model;

import static io.github.headgate.core.admission.Policies.changed;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.storedIn;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.ManualScheduler;
import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.rate.MemoryStore;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Plays the scenarios on two instances whose store answers late, loses answers and goes away, while clients leave
 * between any two tasks. No model could say what each request gets. But each gets an answer, only those that were
 * served are billed, and all that was held comes back.
 */
class TroubledFleetModelTest {

    private static final Policy METER = policy(
            "meter", quota("here", FOR_ALL, 1_000_000), storedIn(Store.REDIS, quota("fleet", FOR_ALL, 1_000_000)));

    @Test
    void everyRequestIsAnsweredAndBilledOnceAndGivesEverythingBack() {
        int served = 0;
        for (int seed = 0; seed < 2 * Integer.getInteger("model.seeds", 100); seed++) {
            try {
                served += new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
            }
        }
        assertThat(served).isPositive();
    }

    private static final class Run {

        private final Scenario scenario;
        private final Random random;
        private final boolean storeFails;
        private final MemoryStore first = new MemoryStore();
        private final List<MemoryStore> stores = List.of(first, first.connectAnother());
        private final ManualScheduler scheduler = new ManualScheduler(first.ticker());
        private final List<TestGateway> fleet = stores.stream()
                .map(store -> new TestGateway(first.ticker(), store, scheduler))
                .toList();
        private final Map<ScriptedRequest, TestGateway> requests = new LinkedHashMap<>();
        private final Set<ScriptedRequest> served = new HashSet<>();
        private int refreshes;

        Run(int seed) {
            scenario = new Scenario(seed);
            random = new Random(seed);
            storeFails = seed % 2 == 0;
            for (MemoryStore store : stores) {
                store.slow = true;
                store.clustered = seed % 3 == 0;
                store.onFailure = List.of(RedisOptions.OnFailure.values()).get(seed / 2 % 3);
                store.instances = 2;
            }
            fleet.forEach(this::refresh);
        }

        /** Gives the number of requests that were served. */
        int play() {
            for (Scenario.Step step : scenario.steps) {
                take(step, fleet.get(random.nextInt(2)));
                for (int i = random.nextInt(12); i > 0; i--) {
                    disturb(stores.get(random.nextInt(2)));
                }
            }
            recover();
            for (ScriptedRequest request : requests.keySet()) {
                assertThat(request.ticket.isEnded() || request.isRunning())
                        .as("answered")
                        .isTrue();
                if (request.ticket.pending() != null) {
                    assertThat(request.ticket.pending()).isNotCompletedExceptionally();
                }
                request.ticket.end();
            }
            recover();
            fleet.forEach(TestGateway::assertNothingIsHeld);
            assertThat(storeFails ? 0 : first.held()).as("held in the store").isZero();
            assertBills();
            return served.size();
        }

        private void refresh(TestGateway gateway) {
            Stream<Policy> drawn = scenario.policies(refreshes++, true).stream()
                    .map(policy -> changed(
                            policy,
                            part -> part instanceof KeyedLimit limit
                                    ? storedIn(
                                            scenario.seed % 5 < 2 ? Store.REDIS : RequestModel.eitherStore(limit),
                                            limit)
                                    : part));
            gateway.load(new PolicySet(
                    Stream.concat(drawn, Stream.of(METER)).toList(),
                    Attachments.global("meter"),
                    1000,
                    Set.of(),
                    Prices.NONE));
        }

        private void take(Scenario.Step step, TestGateway gateway) {
            Placement route = scenario.route(step.choice() % Scenario.ROUTES);
            switch (step.action()) {
                case SEND -> {
                    ScriptedRequest request = new ScriptedRequest(step.client(), scheduler, same -> {});
                    request.identity = random.nextInt(4) == 0 ? new CompletableFuture<>() : request.identity;
                    requests.put(request, gateway);
                    request.ticket = gateway.engine.admit(request.on(route));
                }
                case SEND_BODY ->
                    any(request -> !request.bodySent || !request.identity.isDone())
                            .ifPresent(Run::answerItsQuestions);
                case PROCEED -> any(ScriptedRequest::isRunning).ifPresent(this::proceed);
                case FORWARD ->
                    any(ScriptedRequest::mayBeForwarded)
                            .ifPresent(request -> request.forward(requests.get(request).engine, route));
                case LEAVE -> any(request -> !request.ticket.isEnded()).ifPresent(request -> request.ticket.end());
                case PASS_TIME -> scheduler.advance(Duration.ofMillis(step.choice() % 1500));
                case REFRESH -> refresh(gateway);
                case AUDIT ->
                    any(request -> !request.ticket.isEnded()).ifPresent(request -> request.ticket.stopWaiting());
            }
        }

        private Optional<ScriptedRequest> any(Predicate<ScriptedRequest> eligible) {
            List<ScriptedRequest> all =
                    requests.keySet().stream().filter(eligible).toList();
            return all.isEmpty() ? Optional.empty() : Optional.of(all.get(random.nextInt(all.size())));
        }

        private static void answerItsQuestions(ScriptedRequest request) {
            request.identity.complete(null);
            request.bodySent = true;
            request.reads.forEach(read -> read.answer().complete(request.bodyProblem()));
        }

        private void proceed(ScriptedRequest request) {
            for (int i = random.nextInt(4); i >= 0 && request.isRunning(); i--) {
                request.proceed();
                if (request.stage == ScriptedRequest.Stage.SERVED) {
                    served.add(request);
                }
            }
        }

        private void disturb(MemoryStore store) {
            int draw = random.nextInt(100);
            if (draw < 50) {
                scheduler.runNext();
            } else if (draw < 85 && store.hasHeldBack()) {
                store.answerNext();
            } else if (draw < 92) {
                store.tick();
            } else if (storeFails && draw < 96 && store.hasHeldBack()) {
                store.loseNext();
            } else if (storeFails) {
                store.answerLate();
                store.silent = random.nextInt(4) == 0;
                store.reachable = random.nextInt(4) > 0;
            }
        }

        /** Lets all come that a request may be waiting for, for longer than any can wait. */
        private void recover() {
            requests.keySet().forEach(Run::answerItsQuestions);
            for (int second = 0; second < 30; second++) {
                for (MemoryStore store : stores) {
                    store.silent = false;
                    store.reachable = true;
                    store.answerAll();
                    store.slow = false;
                    store.answerLate();
                    store.tick();
                    store.flush();
                }
                scheduler.advance(Duration.ofSeconds(1));
            }
        }

        private void assertBills() {
            for (TestGateway gateway : fleet) {
                List<Long> used = gateway.policy("meter").quotas().stream()
                        .map(quota ->
                                quota.store().read(quota.termsOf("*")).join().used())
                        .toList();
                assertThat(used)
                        .as("billed here and in the fleet")
                        .containsExactly(
                                served.stream()
                                        .filter(request -> requests.get(request).equals(gateway))
                                        .count(),
                                (long) served.size());
                assertThat(gateway.state.sharedUsage().unsaved()).isZero();
            }
        }
    }
}
