package io.github.headgate.core.internal.table;

import java.util.Collections;
import java.util.List;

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

    private final KeyCounter counter;
    private Gcra[] windows;
    private long latest;

    KeyTableSegment(Gcra[] windows, KeyCounter counter, long now) {
        super(windows.length);
        this.windows = windows;
        this.counter = counter;
        this.latest = now;
    }

    public Gcra[] windows() {
        return windows;
    }

    /** The clock is read before locking, so a thread may arrive with an earlier time than one already applied here. */
    public long clamp(long now) {
        return now - latest < 0 ? latest : now;
    }

    public long debt(int slot, int window, long now) {
        return slot == ABSENT ? 0 : Math.max(cell(slot, window) - now, 0);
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
        setCell(slot, window, now + windows[window].afterSpending(debt(slot, window, now), amount, factor));
    }

    void refund(long key, long amount, double factor, long now) {
        int slot = find(key);
        for (int window = 0; slot != ABSENT && window < windows.length; window++) {
            setCell(slot, window, now + windows[window].afterRefund(debt(slot, window, now), amount, factor));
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
            setCell(slot, window, then + windows[window].debtOf(Math.max(0, spent.get(window) + taken)));
        }
    }

    /** Makes every bucket full. */
    void clear(long now) {
        reshape(windows.length, (cells, window) -> now);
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
        for (int index = 0; index < capacity() && counter.isOverCap(); index++) {
            int slot = slotAt(index);
            while (isTaken(slot) && counter.isOverCap() && load(slot, now) <= LIGHT_LOAD) {
                evict(slot, now);
                counter.removed(1);
            }
        }
        fit();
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

    /** Moves every key to new windows, keeping what it has spent in those that match old ones. */
    void adopt(Gcra[] fresh, long now) {
        Gcra[] old = windows;
        int[] sources = WindowMatching.sources(old, fresh);
        reshape(fresh.length, (cells, window) -> {
            int source = sources[window];
            return source == ABSENT
                    ? now
                    : now + fresh[window].carriedOver(Math.max(cells[source] - now, 0), old[source]);
        });
        windows = fresh;
        latest = now;
    }

    private boolean isFull(int slot, long now) {
        for (int window = 0; window < windows.length; window++) {
            if (debt(slot, window, now) > 0) {
                return false;
            }
        }
        return true;
    }

    private double load(int slot, long now) {
        double heaviest = 0;
        for (int window = 0; window < windows.length; window++) {
            heaviest = Math.max(heaviest, windows[window].load(debt(slot, window, now)));
        }
        return heaviest;
    }
}
