package io.github.headgate.core.internal.hold;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HoldTableTest {

    private final HoldTable table = new HoldTable();

    private Hold ask(boolean mayWait) {
        return table.ask("key", 1, 2, mayWait, null);
    }

    private static List<String> answers(Hold... holds) {
        return Stream.of(holds)
                .map(hold -> String.valueOf(hold.answer().getNow(null)))
                .toList();
    }

    @Test
    void placesGoToThoseThatWaitInOrderAndNothingIsKeptAfterwards() {
        Hold first = ask(false);
        Hold second = ask(true);
        Hold leaving = ask(true);
        Hold patient = ask(true);
        Hold last = ask(true);
        assertThat(answers(first, second, leaving, ask(false))).containsExactly("GRANTED", "GRANTED", "null", "FULL");

        leaving.giveUp();
        second.giveUp();
        first.release();
        first.release();

        assertThat(answers(leaving, patient, last)).containsExactly("FULL", "GRANTED", "null");
        Stream.of(second, patient, last).forEach(Hold::release);
        assertThat(table.keys()).isZero();
    }

    @Test
    void oneKeyHasABoundedQueue() {
        List<Hold> holds = Stream.generate(() -> ask(true))
                .limit(HeldKey.MOST_WAITING + 10)
                .toList();

        assertThat(holds).filteredOn(hold -> !hold.answer().isDone()).hasSize(HeldKey.MOST_WAITING);
    }

    @Test
    void aReservationLearnsWhatTheOthersHold() {
        table.ask("key", 70, HoldTable.UNLIMITED, false, null);
        table.ask("key", 20, HoldTable.UNLIMITED, false, null).release();

        assertThat(table.ask("key", 5, HoldTable.UNLIMITED, false, null).heldBefore())
                .isEqualTo(70);
    }

    @Test
    void racingThreadsNeverHoldMoreThanTheLimit() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<CompletableFuture<Void>> threads = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 5000; i++) {
                                Hold hold = ask(true);
                                assertThat(hold.answer()
                                                .orTimeout(20, TimeUnit.SECONDS)
                                                .join())
                                        .isEqualTo(Hold.Result.GRANTED);
                                most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                                inside.decrementAndGet();
                                hold.release();
                            }
                        },
                        task -> new Thread(task).start()))
                .limit(4)
                .toList();
        threads.forEach(CompletableFuture::join);

        assertThat(most).hasValueBetween(1, 2);
        assertThat(table.keys()).isZero();
    }
}
