package io.github.headgate.core.internal.hold;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.traffic.Call;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One request's share of what its key holds, from the test to the release. Safe for any thread. */
public final class Hold {

    /** A key that many clients share cannot take all the places for waiting either. */
    private static final int MOST_WAITING = 1000;

    private final HoldTable table;
    private final String name;
    private long amount;
    private final @Nullable SharedStore store;

    /** Guarded by the table's monitor, as are the next two. */
    private boolean held;

    private boolean queued;
    private Operation.OnHold.@Nullable Answer answer;

    Hold(HoldTable table, String name, long amount, @Nullable SharedStore store) {
        this.table = table;
        this.name = name;
        this.amount = amount;
        this.store = store;
    }

    /** What the key's other requests hold: in the whole fleet if the store has just answered, and otherwise here. */
    public long heldByOthers() {
        synchronized (table) {
            if (answer != null) {
                return answer.held();
            }
            HeldKey key = table.find(name, store);
            return key == null ? 0 : key.held - (held ? amount : 0);
        }
    }

    /** Whether there is room under the limit, after the requests that wait ahead of this one. */
    public boolean fits(long limit) {
        synchronized (table) {
            return answer != null ? answer.passes() : heldByOthers() <= roomUnder(limit);
        }
    }

    private long roomUnder(long limit) {
        HeldKey key = table.find(name, store);
        boolean first = key == null
                || key.queue.isEmpty()
                || key.queue.keySet().iterator().next().equals(this);
        return limit - amount - (key == null || first ? 0 : key.queue.size() - (queued ? 1 : 0));
    }

    /** The operation that tests it in the shared store, and takes it there if {@code take} is set. */
    public Operation ask(long limit, boolean take, int group) {
        synchronized (table) {
            return table.open(name, store).new Call(this, group, roomUnder(limit), take ? amount : 0);
        }
    }

    void onAnswer(Operation.OnHold.Answer given) {
        answer = given;
        held |= given.taken() > 0;
    }

    public boolean isAnswered() {
        synchronized (table) {
            return answer != null;
        }
    }

    /** False if the store has answered, but did not set the amount aside. */
    public boolean canTake() {
        synchronized (table) {
            return answer == null || held || amount == 0;
        }
    }

    /** With no test. A store that has not been asked is told as soon as it answers. */
    public void take() {
        synchronized (table) {
            if (!held && amount > 0) {
                HeldKey key = table.open(name, store);
                held = true;
                key.held += amount;
                key.postWrite();
            }
        }
    }

    /** Forgets the store's answer, and gives back what it set aside unless the request {@code keeps} that. */
    public void endRound(boolean keeps) {
        synchronized (table) {
            answer = null;
        }
        if (!keeps) {
            giveBack();
        }
    }

    /** Tells operators whose key it is. Only for a hold that is taken or queued. */
    public void showAs(HoldTable.Owner owner) {
        synchronized (table) {
            HeldKey key = table.find(name, store);
            if (key != null) {
                key.owner = owner;
            }
        }
    }

    public boolean mayQueue() {
        synchronized (table) {
            HeldKey key = table.find(name, store);
            return queued || key == null || key.queue.size() < MOST_WAITING;
        }
    }

    /** Joins the key's queue, or stays in it. {@code wake} runs whenever it is first there and may have room. */
    public void enqueue(long limit, Runnable wake) {
        boolean missedRelease;
        synchronized (table) {
            HeldKey key = table.open(name, store);
            key.queue.putIfAbsent(this, wake);
            queued = true;
            table.onChange(key);
            missedRelease = store == null && fits(limit);
        }
        if (missedRelease) {
            wake.run();
        }
    }

    public void leaveQueue() {
        change(key -> {
            boolean left = queued;
            queued = false;
            return left && key.queue.remove(this) != null;
        });
    }

    /** It is safe to repeat. */
    public void giveBack() {
        change(key -> {
            boolean had = held;
            held = false;
            if (had) {
                key.release(amount);
            }
            return had;
        });
    }

    /** Gives back a part that has been spent meanwhile. */
    public void lowerBy(long spent) {
        change(key -> {
            long part = held ? Math.min(amount - 1, spent) : 0;
            if (part > 0) {
                amount -= part;
                key.release(part);
            }
            return part > 0;
        });
    }

    /** Wakes the first in the queue if the key has changed. */
    private void change(Predicate<HeldKey> changes) {
        Runnable next = HeldKey.NOBODY;
        synchronized (table) {
            HeldKey key = held || queued ? table.find(name, store) : null;
            if (key != null && changes.test(key)) {
                table.onChange(key);
                next = key.queue.containsKey(this) && key.queue.size() == 1 ? next : key.firstInQueue();
            }
        }
        next.run();
    }
}
