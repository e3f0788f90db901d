package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.memory.FairCapacity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Decides which look-up runs next. No holder gets all that may run or all that may wait. Each has a queue of its own,
 * and the queues are served in rotation, so a newcomer never stands behind a flood. Safe for any thread.
 */
final class Turns {

    /** The last places in the queues are kept for holders with no more than this many. */
    private static final int FEW_WAITING = 4;

    static final class Turn {
        private final Object holder;
        private final Sinks.Empty<Void> start = Sinks.empty();
        private boolean running;

        private Turn(Object holder) {
            this.holder = holder;
        }

        Mono<Void> started() {
            return start.asMono();
        }
    }

    private int mostAtOnce;
    private final FairCapacity running;
    private final FairCapacity waiting;

    /** By holder, with the next to be served first. None is empty. */
    private final Map<Object, Set<Turn>> queues = new LinkedHashMap<>();

    Turns(int mostAtOnce, int mostWaiting) {
        this.mostAtOnce = mostAtOnce;
        this.running = new FairCapacity(mostAtOnce, 1);
        this.waiting = new FairCapacity(mostWaiting, FEW_WAITING);
    }

    /** Null if the holder has had its share. Otherwise {@link #end} must follow, once. */
    synchronized @Nullable Turn take(Object holder) {
        Turn turn = new Turn(holder);
        if (running.tryTake(holder, 1)) {
            turn.running = true;
            turn.start.tryEmitEmpty();
        } else if (waiting.tryTake(holder, 1)) {
            queues.computeIfAbsent(holder, first -> new LinkedHashSet<>()).add(turn);
        } else {
            return null;
        }
        return turn;
    }

    /** For a turn that has run, or that waits no longer. */
    void end(Turn turn) {
        List<Turn> starting = new ArrayList<>();
        synchronized (this) {
            if (!turn.running) {
                leaveQueue(turn);
                return;
            }
            running.giveBack(turn.holder, 1);
            for (Turn next = promote(); next != null; next = promote()) {
                starting.add(next);
            }
        }
        starting.forEach(next -> next.start.tryEmitEmpty());
    }

    /** Only holders that have a look-up running can be passed over, so this visits few. */
    private @Nullable Turn promote() {
        if (running.used() >= mostAtOnce) {
            return null;
        }
        Turn next = queues.values().stream()
                .map(queue -> queue.iterator().next())
                .filter(first -> running.hasRoom(first.holder, 1))
                .findFirst()
                .orElse(null);
        if (next != null) {
            next.running = running.tryTake(next.holder, 1);
            leaveQueue(next);
            Set<Turn> rest = queues.remove(next.holder);
            if (rest != null) {
                queues.put(next.holder, rest);
            }
        }
        return next;
    }

    private void leaveQueue(Turn turn) {
        waiting.giveBack(turn.holder, 1);
        queues.computeIfPresent(turn.holder, (holder, queue) -> queue.remove(turn) && queue.isEmpty() ? null : queue);
    }

    /** Changes how many may run at once, from the next turn that ends. */
    synchronized void resize(IntUnaryOperator change) {
        mostAtOnce = change.applyAsInt(mostAtOnce);
        running.resize(mostAtOnce);
    }

    /** Those that wait now are never started. */
    synchronized void abandonWaiting() {
        queues.clear();
    }
}
