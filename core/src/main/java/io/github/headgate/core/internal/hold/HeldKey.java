package io.github.headgate.core.internal.hold;

import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one key holds on this instance, and its requests that wait, in order. Guarded by its own monitor; answers are given
 * outside it.
 *
 * <p>The shared store is always told this instance's whole amount, one call at a time, and never a change. A lost call or a
 * restart of the store is therefore put right by the next call.
 */
final class HeldKey {

    /** One key cannot take all the places that a policy has for waiting. */
    static final int MOST_WAITING = 1000;

    /** A quarter of {@link SharedHolds#LIFE}, so that a stall or a few failed calls lose nothing. */
    private static final Duration RENEWAL = Duration.ofSeconds(2);

    /** A release on another instance is found only by asking again. */
    private static final Duration POLL = Duration.ofMillis(50);

    private final String name;
    private final @Nullable SharedHolds store;
    private final Map<String, HeldKey> table;
    private final Set<Hold> queue = new LinkedHashSet<>();

    /** Those in the queue that have not been tested yet. */
    private List<Hold> arrivals = new ArrayList<>();

    private long queued;
    private long own;
    private long limit;

    private boolean calling;
    private boolean changedDuringCall;
    private boolean dropped;
    private Runnable cancelTimer = () -> {};

    HeldKey(String name, @Nullable SharedHolds store, Map<String, HeldKey> table) {
        this.name = name;
        this.store = store;
        this.table = table;
    }

    /** False if the key has just left its table. */
    synchronized boolean enqueue(Hold hold, long latestLimit) {
        if (!dropped) {
            hold.key = this;
            limit = latestLimit;
            queue.add(hold);
            arrivals.add(hold);
            queued += hold.amount;
        }
        return !dropped;
    }

    void withdraw(Hold hold, boolean evenIfHeld) {
        boolean waited;
        boolean released;
        synchronized (this) {
            waited = dequeue(hold);
            released = hold.held && evenIfHeld;
            if (released) {
                hold.held = false;
                own -= hold.amount;
            }
        }
        if (waited) {
            hold.answer.complete(Hold.Result.FULL);
        }
        if (waited || released) {
            advance();
        }
    }

    private boolean dequeue(Hold hold) {
        boolean found = queue.remove(hold);
        queued -= found ? hold.amount : 0;

        return found;
    }

    /** Grants what there is room for, asking the shared store if there is one. */
    void advance() {
        List<Runnable> afterwards = new ArrayList<>(1);
        synchronized (this) {
            changedDuringCall = calling;
            if (calling || dropped) {
                return;
            }
            List<Hold> tested = takeArrivals();
            if (store != null && store.isReachable()) {
                calling = true;
                long held = own;
                long wanted = queued;
                long most = limit;
                afterwards.add(() -> call(store, held, wanted, most, tested));
            } else {
                decideAlone(tested, afterwards);
                rest();
            }
        }
        afterwards.forEach(Runnable::run);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each hold's own future gets the outcome.
    private void call(SharedHolds shared, long held, long wanted, long most, List<Hold> tested) {
        CompletableFuture.completedFuture(shared)
                .thenCompose(open -> open.write(name, held, wanted, most))
                .whenComplete((answer, failure) -> onAnswer(tested, answer));
    }

    private List<Hold> takeArrivals() {
        List<Hold> taken = arrivals;
        arrivals = new ArrayList<>();
        return taken;
    }

    /** The answer is null if the call failed. */
    private void onAnswer(List<Hold> tested, SharedHolds.@Nullable Answer answer) {
        List<Runnable> afterwards = new ArrayList<>();
        synchronized (this) {
            calling = false;
            if (answer == null) {
                tested.addAll(takeArrivals());
                decideAlone(tested, afterwards);
            } else {
                grant(answer.granted(), answer.others(), afterwards);
                turnAway(tested, afterwards);
            }
            if (changedDuringCall) {
                afterwards.add(0, this::advance);
            } else {
                rest();
            }
        }
        afterwards.forEach(Runnable::run);
    }

    private void decideAlone(List<Hold> tested, List<Runnable> answers) {
        if (store == null) {
            grant(limit - own, 0, answers);
        } else if (store.onFailure() == RedisOptions.OnFailure.DENY) {
            List.copyOf(queue).forEach(hold -> refuse(hold, Hold.Result.DENIED, answers));
        } else {
            long share = store.onFailure() == RedisOptions.OnFailure.ALLOW
                    ? HoldTable.UNLIMITED
                    : Math.max(1, limit / store.instances());
            grant(share - own, 0, answers);
        }
        turnAway(tested, answers);
    }

    private void grant(long room, long others, List<Runnable> answers) {
        long left = room;
        while (!queue.isEmpty() && queue.iterator().next().amount <= left) {
            Hold first = queue.iterator().next();
            dequeue(first);
            first.held = true;
            first.heldBefore = own + others;
            own += first.amount;
            left -= first.amount;
            answers.add(() -> first.answer.complete(Hold.Result.GRANTED));
        }
    }

    /** Those that were tested and found no room either start to wait, or are refused. */
    private void turnAway(List<Hold> tested, List<Runnable> answers) {
        tested.removeIf(hold -> !queue.contains(hold));
        int waiting = queue.size() - tested.size() - arrivals.size();
        for (Hold hold : tested) {
            if (hold.mayWait && waiting++ < MOST_WAITING) {
                answers.add(() -> hold.queued.complete(hold));
            } else {
                refuse(hold, Hold.Result.FULL, answers);
            }
        }
    }

    private void refuse(Hold hold, Hold.Result result, List<Runnable> answers) {
        dequeue(hold);
        answers.add(() -> hold.answer.complete(result));
    }

    /** Leaves the table if there is nothing to keep, and otherwise plans the next call. */
    private void rest() {
        cancelTimer.run();
        if (own == 0 && queue.isEmpty()) {
            dropped = true;
            table.remove(name);
        } else if (store != null) {
            cancelTimer = store.schedule(this::advance, queue.isEmpty() ? RENEWAL : POLL);
        }
    }
}
