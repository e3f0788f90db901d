package io.github.headgate.core.internal.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A share of one rule's keys, and the decisions on which to keep. Every method needs this object's monitor.
 *
 * <p>It extends {@link OpenAddressedMap} rather than holding one, so that the lock and the array reference share a cache line. The
 * windows live here, not in the rule, so that a request of an older generation never meets a layout it does not know.
 */
public final class KeyTableSegment extends OpenAddressedMap {

    /** Bounds the search for a key to evict, in slots and, once there is a candidate, in keys compared. */
    private static final int SEARCHED_SLOTS = 256;

    private static final int COMPARED_KEYS = 8;

    /** A key may be evicted while no window is more than half spent. */
    private static final double LIGHT_LOAD = 0.5;

    /** So many random draws for each slot miss only one in 3,000. */
    private static final int DRAWS_A_SLOT = 8;

    private final KeyCounter counter;
    private CellLayout layout;
    private long latest;
    private @Nullable KeyTableSegment mergedInto;

    // Copies of the layout's, so that a request follows one reference less.
    private Gcra[] windows;
    private boolean carries;

    KeyTableSegment(CellLayout layout, KeyCounter counter, long now) {
        super(layout.cells());
        this.layout = layout;
        this.windows = layout.windows;
        this.carries = layout.carries;
        this.counter = counter;
        this.latest = now;
    }

    /** The segment that now holds this one's keys, if a reload moved them while the caller waited for the lock. */
    public @Nullable KeyTableSegment mergedInto() {
        return mergedInto;
    }

    public Gcra[] windows() {
        return windows;
    }

    /** The clock is read before locking, so a thread may arrive with an earlier time than one already applied here. */
    public long clamp(long now) {
        return now - latest < 0 ? latest : now;
    }

    /** The key's debt under the quota in force. */
    public long debt(int slot, int window, long now) {
        if (slot == ABSENT) {
            return 0;
        }
        long debt = timeUntil(slot, window, now);
        long carried = carries ? Math.min(timeUntil(slot, layout.carriedEndCell(window), now), debt) : 0;
        return carried == 0
                ? debt
                : layout.tracked[window].equivalentDebt(debt, carried, cell(slot, layout.carriedIntervalCell(window)));
    }

    private long timeUntil(int slot, int cell, long now) {
        return Math.max(cell(slot, cell) - now, 0);
    }

    /** Spends in every window, and returns the key's slot: {@link #ABSENT} if there was no room to track it. */
    public int spend(long key, int foundSlot, long amount, double factor, long now) {
        latest = now;
        int slot = foundSlot == ABSENT ? enter(key, now) : foundSlot;
        if (slot != ABSENT) {
            // The first is apart because most rules have no other, and entering a loop costs more than its body.
            spendIn(slot, 0, amount, factor, now);
            for (int window = 1; window < windows.length; window++) {
                spendIn(slot, window, amount, factor, now);
            }
        }
        return slot;
    }

    private void spendIn(int slot, int window, long amount, double factor, long now) {
        setCell(slot, window, now + windows[window].afterSpending(timeUntil(slot, window, now), amount, factor));
    }

    void refund(long key, long amount, double factor, long now) {
        int slot = find(key);
        for (int window = 0; slot != ABSENT && window < windows.length; window++) {
            setCell(slot, window, now + windows[window].afterRefund(timeUntil(slot, window, now), amount, factor));
        }
        latest = now;
    }

    /** Overwrites a key with what the shared store reported: {@code spent} plus {@code taken}, as of {@code then}. */
    void learn(long key, List<Double> spent, double taken, long then, long now) {
        latest = now;
        int slot = find(key);
        if (slot == ABSENT && Collections.max(spent) + taken > 0) {
            slot = enter(key, now);
        }
        for (int window = 0; slot != ABSENT && window < Math.min(windows.length, spent.size()); window++) {
            overwrite(slot, window, then + windows[window].debtOf(Math.max(0, spent.get(window) + taken)), now);
        }
    }

    private void overwrite(int slot, int window, long fullAt, long now) {
        setCell(slot, window, fullAt);
        if (carries) {
            setCell(slot, layout.carriedEndCell(window), now);
        }
    }

    /** Forgets a key, and gives what it had spent in each window; nothing if it was not held. */
    List<Double> take(long key, long now) {
        int slot = find(key);
        List<Double> spent = new ArrayList<>();
        for (int window = 0; slot != ABSENT && window < windows.length; window++) {
            spent.add((double) debt(slot, window, now) / windows[window].interval());
        }
        forget(key);
        return spent;
    }

    /** Adds to each window what {@link #take} gave. */
    void putBack(long key, List<Double> spent, long now) {
        int slot = spend(key, find(key), 0, 1, now);
        for (int window = 0; slot != ABSENT && window < Math.min(windows.length, spent.size()); window++) {
            long debt = timeUntil(slot, window, now) + windows[window].debtOf(spent.get(window));
            setCell(slot, window, now + Math.min(debt, Gcra.MAX_DEBT));
        }
    }

    /** Leaves every key room for at least one request. */
    void unblock(long now) {
        for (int index = 0; index < capacity(); index++) {
            int slot = slotAt(index);
            for (int window = 0; isTaken(slot) && window < windows.length; window++) {
                if (debt(slot, window, now) > windows[window].tolerance()) {
                    overwrite(slot, window, now + windows[window].tolerance(), now);
                }
            }
        }
    }

    /** Makes every bucket full. */
    void clear(long now) {
        reshape(layout.cells(), (before, after) -> Arrays.fill(after, now));
        sweep(now);
    }

    private int enter(long key, long now) {
        for (int slot = home(key); isTaken(slot); slot = next(slot)) {
            if (isFull(slot, now)) {
                rename(slot, key);
                return slot;
            }
        }
        if (!counter.tryAdd() && !evictNear(home(key), now)) {
            counter.servedUntracked();
            return ABSENT;
        }
        if (isCrowded()) {
            sweep(now);
        }
        return add(key, now);
    }

    /** Searches from where the new key will land, which keeps keys evenly spread. One key replaces one, so the count stays. */
    private boolean evictNear(int start, long now) {
        int victim = ABSENT;
        double lightest = LIGHT_LOAD;
        int compared = 0;
        int slot = start;
        for (int left = Math.min(capacity(), SEARCHED_SLOTS); left > 0; left--, slot = next(slot)) {
            if (isTaken(slot)) {
                double load = load(slot, now);
                if (load <= lightest) {
                    victim = slot;
                    lightest = load;
                }
                if (victim != ABSENT && ++compared == COMPARED_KEYS) {
                    break;
                }
            }
        }
        if (victim == ABSENT) {
            return false;
        }
        evict(victim, now);
        return true;
    }

    private void evict(int slot, long now) {
        if (!isFull(slot, now)) {
            counter.evicted(windows.length);
        }
        remove(slot);
    }

    /** Forgets full buckets, and little-used ones while over a lowered cap, then fits the array to what is left. */
    void sweep(long now) {
        latest = now;
        int before = size();
        for (int index = 0; index < capacity(); index++) {
            int slot = slotAt(index);
            while (isTaken(slot) && isFull(slot, now)) {
                remove(slot);
            }
        }
        counter.removed(before - size());
        // In slot order alone, the keys that stay would all lie together, and a search elsewhere would find none to
        // evict.
        for (int draw = 0; draw < DRAWS_A_SLOT * capacity() && counter.mustShrink(size()); draw++) {
            shrinkAt(slotAt(ThreadLocalRandom.current().nextInt(capacity())), now);
        }
        for (int index = 0; index < capacity() && counter.mustShrink(size()); index++) {
            shrinkAt(slotAt(index), now);
        }
        fit();
    }

    private void shrinkAt(int slot, long now) {
        while (isTaken(slot) && counter.mustShrink(size()) && load(slot, now) <= LIGHT_LOAD) {
            evict(slot, now);
            counter.removed(1);
        }
    }

    boolean forget(long key) {
        int slot = find(key);
        if (slot == ABSENT) {
            return false;
        }
        remove(slot);
        counter.removed(1);
        return true;
    }

    /** Converts every key to the table's next layout, and returns the longest time until one of them is full. */
    long adopt(CellLayout fresh, long now) {
        if (fresh != layout) {
            reshape(fresh.cells(), fresh.from(layout, now));
            layout = fresh;
            windows = fresh.windows;
            carries = fresh.carries;
            latest = now;
        }
        long longest = 0;
        for (int index = 0; index < capacity(); index++) {
            longest = Math.max(longest, isTaken(slotAt(index)) ? timeUntilFull(slotAt(index), now) : 0);
        }
        return longest;
    }

    /** Needs the other's monitor too. */
    void mergeInto(KeyTableSegment other) {
        moveTo(other);
        other.latest = other.clamp(latest);
        mergedInto = other;
    }

    private boolean isFull(int slot, long now) {
        return timeUntilFull(slot, now) == 0;
    }

    private long timeUntilFull(int slot, long now) {
        long longest = 0;
        for (int window = 0; window < layout.tracked.length; window++) {
            longest = Math.max(longest, timeUntil(slot, window, now));
        }
        return longest;
    }

    private double load(int slot, long now) {
        double heaviest = 0;
        for (int window = 0; window < layout.tracked.length; window++) {
            heaviest = Math.max(heaviest, layout.tracked[window].load(debt(slot, window, now)));
        }
        return heaviest;
    }
}
