package io.github.headgate.core.internal.concurrency;

import static io.github.headgate.core.internal.policy.Priority.CRITICAL;
import static io.github.headgate.core.internal.policy.Priority.NORMAL;
import static io.github.headgate.core.internal.policy.Priority.SHEDDABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitQueueTest {
    private static final long SECOND = 1_000_000_000;

    private final ManualTicker ticker = new ManualTicker();
    private final List<String> decisions = new ArrayList<>();
    private final Deque<HeldPermit> held = new ArrayDeque<>();
    private ConcurrencyLimiter limiter;

    @BeforeEach
    void fillALimitOfOne() {
        limiter = new ConcurrencyLimiter(Limits.fixed(1, Scope.POLICY), ticker);
        held.add(limiter.tryAcquire(Call.of(NORMAL, 0)));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, Call.AUTOMATIC})
    void aFixedLimitRefusesAtOnceUnlessAWaitIsStated(long maxWait) {
        assertThat(enqueue("a", call(NORMAL, 0, maxWait))).isNull();
        assertThat(decisions).isEmpty();
    }

    @Test
    void servesTheBestPriorityAndWithinItTheOldest() {
        held.add(limiter.tryAcquire(Call.of(CRITICAL, 0)));
        enqueue("sheddable", call(SHEDDABLE, 0, SECOND));
        enqueue("first", call(NORMAL, 0, SECOND));
        enqueue("second", call(NORMAL, 0, SECOND));
        enqueue("critical", call(CRITICAL, 0, SECOND));
        assertThat(limiter.snapshot().waiting()).isEqualTo(4);
        releaseAll();
        assertThat(decisions).containsExactly("critical", "first", "second", "sheddable");
    }

    @Test
    void aLightKeyIsServedBeforeAHeavyOne() {
        limiter = new ConcurrencyLimiter(Limits.fixed(1, Scope.POLICY, Selector.CREDENTIAL), ticker);
        held.add(limiter.tryAcquire(Call.of(NORMAL, 1)));
        enqueue("heavy", call(NORMAL, 1, SECOND));
        enqueue("light", call(NORMAL, 2, SECOND));
        releaseAll();
        assertThat(decisions).containsExactly("light", "heavy");
    }

    @Test
    void aWaiterIsRefusedOnceWhenItsTimeIsUp() {
        Waiter waiter = enqueue("a", call(NORMAL, 0, SECOND));
        ticker.advance(Duration.ofMillis(400));
        assertThat(waiter.poll()).isEqualTo(600_000_000);
        ticker.advance(Duration.ofMillis(600));
        assertThat(List.of(waiter.poll(), waiter.poll())).containsOnly(0L);
        assertThat(waiter.cancel()).isFalse();
        releaseAll();
        assertThat(decisions).containsExactly("a refused");
    }

    @Test
    void aCallerThatLeavesIsDropped() {
        Waiter waiter = enqueue("a", call(NORMAL, 0, Long.MAX_VALUE));
        assertThat(waiter.poll()).isPositive();
        assertThat(waiter.cancel()).isTrue();
        releaseAll();
        assertThat(decisions).isEmpty();
        assertThat(limiter.inFlight()).isZero();
    }

    @Test
    void roomThatCameBeforeTheWaitIsNotMissed() {
        releaseAll();
        assertThat(enqueue("a", call(NORMAL, 0, SECOND)).poll()).isZero();
        assertThat(decisions).containsExactly("a");
    }

    @Test
    void aFullQueueRefusesItsOldestButNeverForAWorseRank() {
        for (int i = 0; i <= WaitQueue.CAPACITY; i++) {
            enqueue("n" + i, call(NORMAL, 0, SECOND));
        }
        assertThat(enqueue("sheddable", call(SHEDDABLE, 0, SECOND))).isNull();
        assertThat(decisions).containsExactly("n0 refused");
        assertThat(limiter.snapshot().waiting()).isEqualTo(WaitQueue.CAPACITY);
    }

    @Test
    void callbacksThatReleaseAtOnceRunUnderNoLockAndDoNotNest() {
        Set<Integer> depths = new HashSet<>();
        for (int i = 0; i < 1000; i++) {
            limiter.enqueue(call(NORMAL, 0, SECOND), permit -> {
                assertThat(Thread.holdsLock(limiter)).isFalse();
                depths.add(Thread.currentThread().getStackTrace().length);
                permit.release();
            });
        }
        releaseAll();
        assertThat(depths).hasSize(1);
        assertThat(limiter.snapshot().waiting()).isZero();
    }

    @Test
    void aCallbackThatThrowsLosesItsPermitToTheNext() {
        limiter.enqueue(call(NORMAL, 0, SECOND), permit -> {
            throw new IllegalStateException();
        });
        enqueue("next", call(NORMAL, 0, SECOND));
        assertThatIllegalStateException().isThrownBy(this::releaseAll);
        assertThat(decisions).containsExactly("next");
    }

    @Test
    void racingWaitersEachEndOnceAndLeaveNoPermitBehind() throws Exception {
        limiter = new ConcurrencyLimiter(Limits.fixed(2, Scope.POLICY), ticker);
        AtomicInteger ended = new AtomicInteger();
        Runnable caller = () -> {
            for (int i = 0; i < 20_000; i++) {
                HeldPermit own = limiter.tryAcquire(Call.of(NORMAL, 0));
                Waiter waiter = limiter.enqueue(call(NORMAL, 0, SECOND), permit -> {
                    ended.incrementAndGet();
                    if (permit != null) {
                        permit.release();
                    }
                });
                ended.addAndGet(waiter == null || (i % 2 == 0 && waiter.cancel()) ? 1 : 0);
                if (own != null) {
                    own.release();
                }
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(4);
        for (Future<?> done :
                Stream.generate(() -> threads.submit(caller)).limit(4).toList()) {
            done.get();
        }
        threads.shutdown();
        assertThat(ended).hasValue(80_000);
        assertThat(limiter.inFlight()).isZero();
    }

    private Waiter enqueue(String name, Call call) {
        return limiter.enqueue(call, permit -> {
            decisions.add(permit == null ? name + " refused" : name);
            if (permit != null) {
                held.add(permit);
            }
        });
    }

    private void releaseAll() {
        while (!held.isEmpty()) {
            held.remove().release();
        }
    }

    private static Call call(Priority priority, long key, long maxWait) {
        return new Call(priority, key, key, () -> "", Endpoint.UNKNOWN, 0, maxWait, 0);
    }
}
