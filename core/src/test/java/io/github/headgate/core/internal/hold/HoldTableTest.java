package io.github.headgate.core.internal.hold;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HoldTableTest {

    private static final long PLACES = 2;

    private final HoldTable table = new HoldTable();

    /** Takes a place, as the engine does: now, or once it is woken and there is room. */
    private CompletableFuture<Hold> take(Hold hold) {
        CompletableFuture<Hold> taken = new CompletableFuture<>();
        attempt(hold, taken);
        return taken;
    }

    private void attempt(Hold hold, CompletableFuture<Hold> taken) {
        synchronized (table) {
            if (taken.isDone()) {
                return;
            }
            if (hold.fits(PLACES)) {
                hold.take();
                taken.complete(hold);
                hold.leaveQueue();
            } else {
                hold.enqueue(PLACES, () -> attempt(hold, taken));
            }
        }
    }

    private Hold newHold() {
        return table.newHold("key", 1, null);
    }

    @Test
    void placesGoToThoseThatWaitInOrderAndNothingIsKeptAfterwards() {
        List<Hold> holds = Stream.generate(this::newHold).limit(5).toList();
        List<CompletableFuture<Hold>> taken = holds.stream().map(this::take).toList();
        assertThat(taken).extracting(CompletableFuture::isDone).containsExactly(true, true, false, false, false);
        assertThat(newHold().fits(PLACES)).isFalse();

        holds.get(2).leaveQueue();
        holds.get(1).leaveQueue();
        holds.get(0).giveBack();
        holds.get(0).giveBack();
        assertThat(taken).extracting(CompletableFuture::isDone).containsExactly(true, true, false, true, false);

        holds.forEach(Hold::giveBack);
        assertThat(table.keys()).isZero();
    }

    @Test
    void oneKeyHasABoundedQueue() {
        long queued = Stream.generate(this::newHold)
                .takeWhile(Hold::mayQueue)
                .limit(2000)
                .filter(hold -> !take(hold).isDone())
                .count();

        assertThat(queued).isEqualTo(1000);
    }

    @Test
    void aReservationLearnsWhatTheOthersHold() {
        Hold own = table.newHold("key", 5, null);
        Hold settled = table.newHold("key", 20, null);
        Stream.of(table.newHold("key", 70, null), own, settled).forEach(Hold::take);

        settled.giveBack();

        assertThat(own.heldByOthers()).isEqualTo(70);
    }

    @Test
    void racingThreadsNeverHoldMoreThanTheLimit() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Runnable caller = () -> {
            for (int i = 0; i < 5000; i++) {
                Hold hold = take(newHold()).orTimeout(20, TimeUnit.SECONDS).join();
                most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                inside.decrementAndGet();
                hold.giveBack();
            }
        };

        Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(most).hasValueBetween(1, 2);
        assertThat(table.keys()).isZero();
    }
}
