package io.github.headgate.core.internal.admission;

import static io.github.headgate.core.admission.Policies.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.signal.Outcome;
import java.time.Clock;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Round robin over two instances of five workers, one ten times slower, in virtual time. Both can serve 220 a second.
 */
class SlowInstanceTest {

    private static final long SECOND = 1_000_000_000;
    private static final long TIMEOUT = 5 * SECOND;
    private static final int SECONDS = 120;
    private static final double CAPACITY = 220;

    private record Event(long at, long order, FutureTask<Void> task) {}

    /** It does a call's work even after the gateway has given up on it. */
    private record Instance(String name, double meanNanos, PriorityQueue<Long> workersFreeAt) {

        Instance(String name, double meanMillis) {
            this(name, meanMillis * 1e6, new PriorityQueue<>(Collections.nCopies(5, 0L)));
        }
    }

    /** One run. It does what the gateway's filters do with a ticket. */
    private static final class Run implements RequestScheduler {

        private final PriorityQueue<Event> events =
                new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
        private final List<Instance> instances = List.of(new Instance("quick", 25), new Instance("slow", 250));
        private final Random random = new Random(1);
        private long now;
        private long scheduled;
        private int picks;
        private int served;

        @Override
        public Future<?> schedule(Runnable task, long delayNanos) {
            FutureTask<Void> future = new FutureTask<>(task, null);
            events.add(new Event(now + delayNanos, scheduled++, future));
            return future;
        }

        double servedPerSecond(Policy policy, double offered) throws Exception {
            EngineState state =
                    new EngineState(() -> now, Clock.systemUTC(), null, (terms, reached, from, to) -> {}, fault -> {
                        throw new AssertionError(fault);
                    });
            RateLimitEngine engine = RateLimitEngine.compile(PolicySet.of(policy), state, null);
            for (double at = 0; at < SECONDS; at += random.nextExponential() / offered) {
                String address = "client-" + random.nextInt(10_000);
                Future<?> unused =
                        schedule(() -> route(engine.admit(new Request(address, this)), now, 1), (long) (at * SECOND));
            }
            for (Event event = events.poll(); event != null; event = events.poll()) {
                now = event.at();
                event.task().run();
                if (!event.task().isCancelled()) {
                    event.task().get();
                }
            }
            return (double) served / SECONDS;
        }

        private void route(Ticket ticket, long arrivedAt, int pick) {
            Instance instance = instances.get(picks++ % 2);
            RateLimitEngine.admitToInstance(ticket, instance.name(), pick);
            if (ticket.wantsOtherInstance()) {
                route(ticket, arrivedAt, pick + 1);
                return;
            }
            CompletableFuture<?> decided = ticket.pending() == null ? CompletableFuture.allOf() : ticket.pending();
            CompletableFuture<?> unused = decided.thenRun(() -> {
                if (!ticket.isRefused()) {
                    send(ticket, instance, arrivedAt);
                }
            });
        }

        private void send(Ticket ticket, Instance instance, long arrivedAt) {
            long work = (long) (instance.meanNanos() * Math.exp(0.5 * random.nextGaussian() - 0.125));
            long doneAt = Math.max(now, instance.workersFreeAt().remove()) + work;
            instance.workersFreeAt().add(doneAt);
            long latency = Math.min(doneAt - now, TIMEOUT);
            served += doneAt - arrivedAt < TIMEOUT ? 1 : 0;
            Future<?> unused = schedule(
                    () -> {
                        if (ticket.feedback() != null) {
                            ticket.feedback()
                                    .recordOutcome(latency < TIMEOUT ? Outcome.SUCCESS : Outcome.ERROR, latency);
                        }
                        ticket.end();
                    },
                    latency);
        }
    }

    private record Request(String address, RequestScheduler scheduler) implements RequestView {

        @Override
        public Placement placement() {
            return new Placement("orders", List.of(), "orders", List.of());
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }

        @Override
        public long responseTimeoutNanos() {
            return TIMEOUT;
        }

        @Override
        public boolean isLoadBalanced() {
            return true;
        }
    }

    private static Policy guard(boolean steer) {
        AdaptiveConcurrencyLimitOptions usual =
                AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY);
        return policy(
                "p",
                new AdaptiveConcurrencyLimitOptions(
                        usual.algorithm(),
                        null,
                        usual.initialLimit(),
                        usual.minLimit(),
                        usual.maxLimit(),
                        usual.decreaseFactor(),
                        usual.latencyTolerance(),
                        usual.failureThreshold(),
                        usual.samplingWindow(),
                        usual.releaseOn(),
                        usual.scope(),
                        List.of(),
                        null,
                        steer));
    }

    @ParameterizedTest
    @ValueSource(doubles = {30, 100, 220, 600})
    void theSlowInstanceLimitsOnlyItself(double offered) throws Exception {
        double guarded = new Run().servedPerSecond(guard(false), offered);

        assertThat(guarded).isGreaterThanOrEqualTo(new Run().servedPerSecond(Policy.of("p"), offered));
        assertThat(guarded).isGreaterThan(0.93 * (Math.min(offered / 2, 200) + Math.min(offered / 2, 20)));
    }

    @ParameterizedTest
    @ValueSource(doubles = {100, 220, 600})
    void steeringServesNineTenthsOfWhatBothCan(double offered) throws Exception {
        assertThat(new Run().servedPerSecond(guard(true), offered)).isGreaterThan(0.9 * Math.min(offered, CAPACITY));
    }
}
