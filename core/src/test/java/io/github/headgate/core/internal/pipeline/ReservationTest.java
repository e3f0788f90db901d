package io.github.headgate.core.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.policy.InFlightAndWaits;
import io.github.headgate.core.internal.policy.WaitAndSteerOptions;
import io.github.headgate.core.internal.waiting.RequestScheduler;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReservationTest {

    private static final Window TWO_A_MINUTE = new Window(2, Duration.ofMinutes(1));
    private static final List<RemoteStore.Answer> PASSES = List.of(new RemoteStore.Answer(List.of(0.0), true, 1));

    private final ManualTicker ticker = new ManualTicker();
    private final List<FutureTask<?>> tasks = new ArrayList<>();
    private final Request request = new Request("192.0.2.1", (task, delay) -> {
        tasks.add(new FutureTask<>(task, null));
        return tasks.get(tasks.size() - 1);
    });
    private CompletableFuture<List<RemoteStore.Answer>> answer = new CompletableFuture<>();

    private record Request(String address, RequestScheduler scheduler) implements RequestView {

        @Override
        public Placement placement() {
            return new Placement(null, "orders", List.of(), "orders", List.of());
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }
    }

    private Pipeline pipelineOf(Policy policy) {
        RemoteStore store = (RemoteStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {RemoteStore.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "isReachable" -> true;
                    case "leaseLife" -> Duration.ZERO;
                    case "spend" -> answer;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
        return Facades.unwrap(Generation.compile(PolicySet.of(policy), ticker, store, null));
    }

    private void runTasks() {
        List<FutureTask<?>> due = List.copyOf(tasks);
        tasks.clear();
        due.forEach(FutureTask::run);
    }

    @Test
    void aSharedRuleIsDecidedWhenTheStoreAnswersAndAtOnceIfItHas() {
        Pipeline pipeline = pipelineOf(
                Policy.of("p", new RateRule(List.of(Selector.IP), List.of(TWO_A_MINUTE), 1, null, Store.REDIS)));

        Ticket ticket = pipeline.admit(request);
        assertThat(ticket.pending()).isNotDone();
        answer.complete(PASSES);
        assertThat(ticket.state()).isEqualTo(Ticket.State.ADMITTED);
        assertThat(pipeline.admit(request).pending()).isNull();

        answer = CompletableFuture.completedFuture(List.of());
        assertThat(pipeline.admit(request).pending()).isCompletedExceptionally();
    }

    @Test
    void aRequestWithNoConsumerIsRefusedAndPaysTheLimitOfItsAddress() {
        Pipeline pipeline = pipelineOf(Policy.of("p", RateRule.of(List.of(Selector.IP), TWO_A_MINUTE)));
        pipeline.selector().policies().get("p").configure(List.of(), true, InFlightAndWaits.NONE);

        List<Ticket> tickets =
                Stream.generate(() -> pipeline.admit(request)).limit(3).toList();

        assertThat(tickets)
                .extracting(Ticket::state)
                .containsExactly(Ticket.State.NO_CONSUMER, Ticket.State.NO_CONSUMER, Ticket.State.LIMITED);
        assertThat(tickets.get(2).limit()).isEqualTo(2);
    }

    @Test
    void aRequestWaitsForAPermitAndIsShedWhenItsTimeIsUp() {
        AdaptiveConcurrencyLimitOptions one = new AdaptiveConcurrencyLimitOptions(
                AdaptiveConcurrencyLimitOptions.Algorithm.FIXED,
                null,
                1,
                1,
                1,
                0.9,
                2,
                0.05,
                Duration.ofSeconds(1),
                AdaptiveConcurrencyLimitOptions.ReleaseOn.HEADERS,
                Scope.SERVICE,
                List.of());
        Pipeline pipeline = pipelineOf(Policy.of("p").with(one));
        pipeline.selector().policies().get("p").configure(new WaitAndSteerOptions(1_000_000_000, false));
        Ticket running = pipeline.admit(request);

        Ticket served = pipeline.admit(request);
        assertThat(served.pending()).isNotDone();
        running.close();
        runTasks();
        assertThat(served.state()).isEqualTo(Ticket.State.ADMITTED);
        assertThat(served.pending()).isCompleted();

        Ticket shed = pipeline.admit(request);
        ticker.advance(Duration.ofSeconds(2));
        runTasks();
        runTasks();
        assertThat(shed.state()).isEqualTo(Ticket.State.SHED);
        assertThat(shed.pending()).isCompleted();
    }
}
