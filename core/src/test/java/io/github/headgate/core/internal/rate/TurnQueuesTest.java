package io.github.headgate.core.internal.rate;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TurnQueuesTest {

    private static final long STEP = 100;

    private final ManualTicker ticker = new ManualTicker();
    private final TurnQueues queues = new TurnQueues(ticker);
    private final Map<String, Long> timers = new LinkedHashMap<>();
    private final List<String> served = new ArrayList<>();
    private final Map<String, TurnQueues.Place> places = new LinkedHashMap<>();
    private final long start = ticker.read();

    private long now() {
        return ticker.read() - start;
    }

    private void book(String name, long wait, long least) {
        places.put(
                name,
                queues.enqueue(
                        "key", new TurnQueues.Turn(wait, least, 1, STEP), delay -> timers.put(name, now() + delay)));
    }

    private void leave(String name) {
        timers.remove(name);
        places.remove(name).giveBack();
    }

    private void pass(long nanos) {
        for (long step = 0; step <= nanos; step++) {
            ticker.advance(Duration.ofNanos(step == 0 ? 0 : 1));
            for (String name = firstDue(); name != null; name = firstDue()) {
                timers.remove(name);
                served.add(name + "@" + now());
                places.remove(name).leave();
            }
        }
    }

    private String firstDue() {
        return timers.keySet().stream()
                .filter(name -> timers.get(name) <= now())
                .findFirst()
                .orElse(null);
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
