package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.policy.Boost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A share of one rule's keys, and the decisions on which to keep. Every method needs this object's monitor.
 *
 * <p>It extends {@link OpenAddressedMap} rather than holding one, so that the lock and the array reference share a
 * cache line. The windows live here, not in the rule, so that a request of an older engine never meets a layout it does
 * not know.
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

    /** Null while every key has paid plain prices. */
    private @Nullable KeyPrices prices;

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

    /** The key's debt for a request at this price, which may leave out the surcharges of earlier ones. */
    public long debt(int slot, int window, Pricing pricing, long now) {
        long debt = debt(slot, window, now);
        int entry = prices == null || slot == ABSENT ? ABSENT : prices.find(keyAt(slot));
        return prices != null && entry != ABSENT && prices.isForgivenAt(entry, pricing)
                ? prices.plainDebt(entry, window, debt, now)
                : debt;
    }

    /** Finds a key's slot. If its boost has risen, what it has spent becomes a smaller share of its bucket. */
    public int find(long key, Pricing pricing, long now) {
        int slot = find(key);
        int entry = slot == ABSENT || pricing.boost == Boost.UNKNOWN ? ABSENT : pricesOf(key, pricing, now);
        if (prices != null && entry != ABSENT && prices.boost(entry) != pricing.boost) {
            double share = prices.boost(entry) / pricing.boost;
            for (int window = 0; share < 1 && window < windows.length; window++) {
                long debt = debt(slot, window, now);
                prices.setPlainDebt(entry, window, (long) (share * prices.plainDebt(entry, window, debt, now)), now);
                overwrite(slot, window, now + (long) (share * debt), now);
            }
            prices.setBoost(entry, pricing.boost);
        }
        return slot;
    }

    /** A held key's entry in {@link #prices}, which a request at the plain price does not make. */
    private int pricesOf(long key, Pricing pricing, long now) {
        int entry = prices == null ? ABSENT : prices.find(key);
        if (entry != ABSENT || pricing.plain) {
            return entry;
        }
        if (prices == null) {
            prices = new KeyPrices(windows.length);
        } else if (prices.isCrowded()) {
            prices.retainKeysOf(this);
        }
        return prices.enter(key, now);
    }

    private long timeUntil(int slot, int cell, long now) {
        return Math.max(cell(slot, cell) - now, 0);
    }

    /** Spends in every window, and returns the key's slot. An absent key must {@linkplain #hasRoomFor have room}. */
    public int spend(long key, int foundSlot, long amount, double factor, Pricing pricing, long now) {
        latest = now;
        int slot = foundSlot == ABSENT ? enter(key, now) : foundSlot;
        int entry = pricesOf(key, pricing, now);
        if (prices != null && entry != ABSENT) {
            spendPlainPrice(prices, entry, slot, amount, factor, pricing, now);
        }
        // The first is apart because most rules have no other, and entering a loop costs more than its body.
        spendIn(slot, 0, amount, factor, now);
        for (int window = 1; window < windows.length; window++) {
            spendIn(slot, window, amount, factor, now);
        }
        return slot;
    }

    /**
     * A request with no surcharge leaves the others' in place, as they may be for another service, or another instance.
     */
    private void spendPlainPrice(
            KeyPrices known, int entry, int slot, long amount, double factor, Pricing pricing, long now) {
        boolean surcharged = pricing.reduction < 1;
        for (int window = 0; window < windows.length; window++) {
            long plain = known.plainDebt(entry, window, debt(slot, window, now), now);
            if (surcharged && known.isForgivenAt(entry, pricing)) {
                overwrite(slot, window, now + plain, now);
            }
            known.setPlainDebt(
                    entry, window, windows[window].afterSpending(plain, amount, factor / pricing.reduction), now);
        }
        if (surcharged) {
            known.setSurcharge(entry, pricing.surcharge());
        }
        known.noteBoost(entry, pricing);
    }

    private void spendIn(int slot, int window, long amount, double factor, long now) {
        setCell(slot, window, now + windows[window].afterSpending(timeUntil(slot, window, now), amount, factor));
    }

    void refund(long key, long amount, double factor, Pricing pricing, long now) {
        int slot = find(key);
        int entry = prices == null ? ABSENT : prices.find(key);
        for (int window = 0; slot != ABSENT && window < windows.length; window++) {
            if (prices != null && entry != ABSENT) {
                long plain = prices.plainDebt(entry, window, debt(slot, window, now), now);
                prices.setPlainDebt(
                        entry, window, windows[window].afterRefund(plain, amount, factor / pricing.reduction), now);
            }
            setCell(slot, window, now + windows[window].afterRefund(timeUntil(slot, window, now), amount, factor));
        }
        latest = now;
    }

    /** Overwrites a key with what the shared store reported: {@code spent} plus {@code taken}, as of {@code then}. */
    void learn(long key, List<Double> spent, double taken, Pricing pricing, long then, long now) {
        latest = now;
        int slot = find(key);
        if (slot == ABSENT && Collections.max(spent) + taken > 0 && hasRoomFor(key, now)) {
            slot = enter(key, now);
        }
        int entry = slot == ABSENT ? ABSENT : pricesOf(key, pricing, now);
        if (prices != null && entry != ABSENT) {
            learnPrices(prices, entry, slot, spent, taken, pricing, then, now);
            return;
        }
        for (int window = 0; slot != ABSENT && window < Math.min(windows.length, spent.size()); window++) {
            overwrite(slot, window, then + windows[window].debtOf(Math.max(0, spent.get(window) + taken)), now);
        }
    }

    /**
     * The store gives only the debt at the asker's price. The other one follows this instance's own spending, so it is
     * never too high.
     */
    private void learnPrices(
            KeyPrices known,
            int entry,
            int slot,
            List<Double> spent,
            double taken,
            Pricing pricing,
            long then,
            long now) {
        boolean forgiven = known.isForgivenAt(entry, pricing);
        boolean replacesSurcharge = pricing.reduction < 1 && (taken > 0 || known.surcharge(entry) == 0);
        for (int window = 0; window < Math.min(windows.length, spent.size()); window++) {
            double interval = (double) windows[window].interval();
            long debt = debt(slot, window, now);
            double plain = forgiven
                    ? spent.get(window)
                    : Math.min(spent.get(window), (double) known.plainDebt(entry, window, debt, now) / interval);
            double whole = forgiven && !replacesSurcharge
                    ? Math.max(spent.get(window), (double) debt / interval)
                    : spent.get(window);
            overwrite(slot, window, then + windows[window].debtOf(Math.max(0, whole + taken)), now);
            known.setPlainDebt(
                    entry, window, windows[window].debtOf(Math.max(0, plain + taken * pricing.reduction)), then);
        }
        if (replacesSurcharge) {
            known.setSurcharge(entry, pricing.surcharge());
        }
        known.noteBoost(entry, pricing);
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
        int slot = hasRoomFor(key, now) ? spend(key, find(key), 0, 1, Pricing.PLAIN.withBoostUnknown(), now) : ABSENT;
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

    /** Whether the key is held, or could be. */
    boolean hasRoomFor(long key, long now) {
        return find(key) != ABSENT || counter.hasRoom(layout.cells()) || victimNear(home(key), now) != ABSENT;
    }

    private int enter(long key, long now) {
        if (prices != null) {
            prices.forget(key);
        }
        for (int slot = home(key); isTaken(slot); slot = next(slot)) {
            if (isFull(slot, now)) {
                rename(slot, key);
                return slot;
            }
        }
        int victim = counter.hasRoom(layout.cells()) ? ABSENT : victimNear(home(key), now);
        if (victim == ABSENT) {
            counter.added();
        } else {
            evict(victim, now);
        }
        if (isCrowded()) {
            sweep(now);
        }
        return add(key, now);
    }

    /** A key that may be evicted, if there is one. Searching from where the new key will land keeps keys evenly spread. */
    private int victimNear(int start, long now) {
        int victim = ABSENT;
        double lightest = counter.evictsAnyKey ? Double.POSITIVE_INFINITY : LIGHT_LOAD;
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
        return victim;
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
        if (prices != null) {
            prices.retainKeysOf(this);
            prices = prices.size() == 0 ? null : prices;
        }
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
            KeyPrices boosts = forgiveSurcharges(fresh.windows.length, now);
            reshape(fresh.cells(), fresh.from(layout, now));
            layout = fresh;
            windows = fresh.windows;
            carries = fresh.carries;
            prices = boosts;
            latest = now;
        }
        long longest = 0;
        for (int index = 0; index < capacity(); index++) {
            longest = Math.max(longest, isTaken(slotAt(index)) ? timeUntilFull(slotAt(index), now) : 0);
        }
        return longest;
    }

    /**
     * For a new quota, to which a surcharge cannot be converted. Gives the keys' boosts alone; null if there is none.
     */
    private @Nullable KeyPrices forgiveSurcharges(int freshWindows, long now) {
        KeyPrices boosts = new KeyPrices(freshWindows);
        for (int index = 0; prices != null && index < capacity(); index++) {
            int slot = slotAt(index);
            int entry = isTaken(slot) ? prices.find(keyAt(slot)) : ABSENT;
            for (int window = 0; entry != ABSENT && prices.surcharge(entry) > 0 && window < windows.length; window++) {
                overwrite(slot, window, now + prices.plainDebt(entry, window, debt(slot, window, now), now), now);
            }
            if (entry != ABSENT && prices.boost(entry) != 1) {
                boosts.fit();
                boosts.setBoost(boosts.enter(keyAt(slot), now), prices.boost(entry));
            }
        }
        return boosts.size() == 0 ? null : boosts;
    }

    /** Needs the other's monitor too. */
    void mergeInto(KeyTableSegment other) {
        if (prices != null && other.prices != null) {
            prices.moveTo(other.prices);
        } else if (prices != null) {
            other.prices = prices;
        }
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
