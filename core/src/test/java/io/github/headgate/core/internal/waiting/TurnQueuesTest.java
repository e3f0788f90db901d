package io.github.headgate.core.internal.waiting;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class TurnQueuesTest {

    private static final long STEP = 100;

    private final ManualTicker ticker = new ManualTicker();
    private final TurnQueues queues = new TurnQueues(ticker);
    private final Map<FutureTask<?>, Long> timers = new LinkedHashMap<>();
    private final List<String> served = new ArrayList<>();
    private final Map<String, TurnQueues.Place> places = new LinkedHashMap<>();
    private final long start = ticker.read();

    private long now() {
        return ticker.read() - start;
    }

    private void book(String name, long wait, long least) {
        TurnQueues.Place place = queues.enqueue("key", new TurnQueues.Turn(wait, least, 1, STEP), (task, delay) -> {
            FutureTask<?> timer = new FutureTask<>(task, null);
            timers.put(timer, now() + delay);
            return timer;
        });
        places.put(name, place);
    }

    private void leave(String name) {
        places.remove(name).giveBack();
    }

    private void pass(long nanos) {
        for (long step = 0; step <= nanos; step++) {
            ticker.advance(Duration.ofNanos(step == 0 ? 0 : 1));
            while (timers.values().stream().anyMatch(due -> due <= now())) {
                FutureTask<?> due = timers.entrySet().stream()
                        .filter(timer -> timer.getValue() <= now())
                        .findFirst()
                        .orElseThrow()
                        .getKey();
                timers.remove(due);
                due.run();
            }
            places.entrySet()
                    .removeIf(place -> place.getValue().over().isDone() && served.add(place.getKey() + "@" + now()));
        }
    }

    @Test
    void thoseBehindOneThatLeavesMoveUpAndThoseAheadDoNot() {
        book("a", 100, 0);
        book("b", 200, 0);
        book("c", 300, 0);
        leave("b");
        book("d", 300, 0);
        pass(400);

        assertThat(served).containsExactly("a@100", "c@200", "d@300");
    }

    @Test
    void aRefundMovesAllUpButNotPastWhatAnotherWindowNeeds() {
        book("a", 300, 0);
        book("b", 400, 350);
        queues.moveUp("key", 2);
        pass(400);

        assertThat(served).containsExactly("a@100", "b@350");
    }

    @Test
    void whoeverComesAndLeavesTheRestGoInOrderAndOneStepApart() {
        Random random = new Random(14);
        long nextTurn = 0;
        for (int i = 0; i < 2000; i++) {
            if (!places.isEmpty() && random.nextInt(3) == 0) {
                leave(List.copyOf(places.keySet()).get(random.nextInt(places.size())));
                nextTurn -= STEP;
            } else {
                nextTurn = Math.max(nextTurn, now()) + STEP;
                book(Integer.toString(i), nextTurn - now(), 0);
            }
            pass(random.nextInt(60));
        }
        pass(nextTurn - now());

        assertThat(places).isEmpty();
        assertThat(served).hasSizeGreaterThan(400);
        for (int i = 1; i < served.size(); i++) {
            String[] before = served.get(i - 1).split("@", -1);
            String[] after = served.get(i).split("@", -1);
            assertThat(Long.parseLong(after[0])).isGreaterThan(Long.parseLong(before[0]));
            assertThat(Long.parseLong(after[1]) - Long.parseLong(before[1])).isGreaterThanOrEqualTo(STEP);
        }
    }
}
