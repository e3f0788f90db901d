package io.github.headgate.internal.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.directory.Turns.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TurnsTest {

    private final Turns turns = new Turns(64, 1000);

    private List<Turn> takeAll(String holder) {
        return Stream.generate(() -> turns.take(holder))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    private static boolean runs(Turn turn) {
        return turn.started().toFuture().isDone();
    }

    @Test
    void oneHolderGetsHalfOfEach() {
        assertThat(takeAll("flood"))
                .hasSize(32 + 500)
                .filteredOn(TurnsTest::runs)
                .hasSize(32);
    }

    @Test
    void aNewcomerRunsAtOnceBesideTenFloods() {
        IntStream.range(0, 10).forEach(i -> takeAll("flood" + i));

        assertThat(turns.take("newcomer")).matches(TurnsTest::runs);
    }

    @Test
    void whileAllRunANewcomerWaitsForOneTurnOfEachFlood() {
        List<Turn> running = IntStream.range(0, 64).mapToObj(turns::take).toList();
        List<Turn> flood = takeAll("flood");
        Turn newcomer = turns.take("newcomer");

        running.subList(0, 2).forEach(turns::end);

        assertThat(newcomer).matches(TurnsTest::runs);
        assertThat(flood).filteredOn(TurnsTest::runs).containsExactly(flood.get(0));
    }

    @Test
    void allComesBackInWhateverOrderTurnsEnd() {
        Random random = new Random(1);
        List<Turn> open = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            Turn turn = turns.take(random.nextInt(1 + random.nextInt(100)));
            if (turn != null) {
                open.add(turn);
            }
            if (random.nextInt(10) < 8 && !open.isEmpty()) {
                turns.end(open.remove(random.nextInt(open.size())));
            }
        }
        assertThat(open).filteredOn(TurnsTest::runs).hasSizeBetween(48, 64);
        open.forEach(turns::end);

        assertThat(takeAll("another")).hasSize(32 + 500);
    }
}
