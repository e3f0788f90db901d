package io.github.headgate.core.internal.hold;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.SharedStore;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one key holds on this instance, and its requests that wait, in order. Its table's monitor guards it.
 *
 * <p>Calls to the shared store overlap, so each tells it a change, with the bounds that this instance's amount must lie in.
 */
final class HeldKey {

    static final Runnable NOBODY = () -> {};

    final String name;
    final @Nullable SharedStore store;

    /** Each with the means to wake its request. */
    final Map<Hold, Runnable> queue = new LinkedHashMap<>(2);

    long held;
    HoldTable.@Nullable Owner owner;

    private final HoldTable table;

    /** Given back, and not yet told to the store. */
    private long released;

    /** What the unanswered calls may have added. */
    private long asked;

    private int calls;
    private boolean writePosted;
    private boolean writtenLately;

    HeldKey(HoldTable table, String name, @Nullable SharedStore store) {
        this.table = table;
        this.name = name;
        this.store = store;
    }

    boolean isIdle() {
        return held == 0 && calls == 0 && queue.isEmpty();
    }

    /** To be run with no lock held. */
    Runnable firstInQueue() {
        return queue.isEmpty() ? NOBODY : queue.values().iterator().next();
    }

    void release(long amount) {
        held -= amount;
        released += amount;
        postWrite();
    }

    void renewIfUnwritten() {
        if (held > 0 && !writtenLately) {
            postWrite();
        }
        writtenLately = false;
    }

    void postWrite() {
        if (store != null && !writePosted) {
            writePosted = true;
            store.post(new Call(null, Operation.LIVE, HoldTable.UNLIMITED, 0));
        }
    }

    /** One operation on the key. Make it under the table's monitor. */
    final class Call implements Operation.OnHold {

        /** Null for a write that only brings the store up to date. */
        private final @Nullable Hold hold;

        private final int group;
        private final long room;
        private final long amount;
        private boolean sent;

        Call(@Nullable Hold hold, int group, long room, long amount) {
            this.hold = hold;
            this.group = group;
            this.room = room;
            this.amount = amount;
            calls++;
        }

        @Override
        public String key() {
            return name;
        }

        @Override
        public Terms terms() {
            synchronized (table) {
                asked -= sent ? amount : 0;
                Terms terms = new Terms(group, released, held, held + asked, room, amount);
                released = 0;
                asked += amount;
                sent = true;
                writtenLately = true;
                writePosted &= hold != null;
                return terms;
            }
        }

        @Override
        public void onAnswer(Answer answer) {
            synchronized (table) {
                held += answer.taken();
                if (hold != null) {
                    hold.onAnswer(answer);
                }
                end();
            }
        }

        @Override
        public void onFailure(boolean mayHaveApplied) {
            synchronized (table) {
                writePosted &= hold != null || sent;
                if (mayHaveApplied && amount > 0) {
                    postWrite(); // Takes back what nobody here holds.
                }
                end();
            }
        }

        private void end() {
            asked -= sent ? amount : 0;
            calls--;
            table.onChange(HeldKey.this);
        }
    }
}
