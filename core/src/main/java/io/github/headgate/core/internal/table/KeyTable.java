package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one rule. It outlives reloads for as long as the rule does.
 *
 * <p>A fingerprint's top bits choose a {@link KeyTableSegment}, which is made on first use and is its own lock, so
 * neither a resize nor a sweep ever holds more than a small share of the keys.
 */
public final class KeyTable {

    /** Far more locks than event loops, so that two requests seldom want the same one. */
    private static final int MAX_SEGMENTS = 256;

    /** Eviction looks in one segment only, so at the cap each must hold enough keys to choose from. */
    private static final int MIN_KEYS_PER_SEGMENT = 256;

    /** Any number of rules may overflow, so each of their tables gets only a sixteenth of a cache's memory. */
    private static final int OVERFLOW_KEYS = Heap.cacheSize(65_536, 16 * (int) OpenAddressedMap.bytesFor(1, 1));

    private static final AtomicLong RANKS = new AtomicLong();

    /** Tables are locked in this order. Precedence differs between requests and would deadlock. */
    public final long lockRank = RANKS.incrementAndGet();

    public final KeyCounter counter;
    public final TopKeys busiest = new TopKeys();
    public final TopKeys mostRefused = new TopKeys();

    /** As {@link #mostRefused}, for a dry run. */
    public final TopKeys wouldRefuse = new TopKeys();

    private final Ticker ticker;
    private final AtomicReferenceArray<@Nullable KeyTableSegment> segments;

    /** Held while segments are converted or merged. No request takes it. */
    private final Object maintenance = new Object();

    private volatile CellLayout layout;

    /** When all that was spent before the last change of quota has drained. Guarded by {@link #maintenance}. */
    private long carriesUntil;

    /** How many neighbouring indexes share a segment; above 1 only after the cap was lowered. */
    private volatile int span = 1;

    private volatile @Nullable KeyTable overflow;

    /** Something to do with a key's segment, under its lock. */
    public interface SegmentAction<T> {
        T apply(KeyTableSegment segment, long now);
    }

    public KeyTable(Gcra[] windows, int maxKeys, Ticker ticker) {
        this(windows, maxKeys, false, ticker);
    }

    private KeyTable(Gcra[] windows, int maxKeys, boolean evictsAnyKey, Ticker ticker) {
        this.layout = new CellLayout(windows);
        this.ticker = ticker;
        this.counter = new KeyCounter(maxKeys, evictsAnyKey);
        this.segments = new AtomicReferenceArray<>(segmentsFor(maxKeys));
    }

    /** Whether the key is held, or could be. The answer stands for as long as the caller holds the key's segment. */
    public boolean hasRoomFor(long key) {
        return counter.hasRoom(layout.cells()) || locked(key, (segment, now) -> segment.hasRoomFor(key, now));
    }

    /**
     * The budgets, by address, of the requests whose keys find no room. There the lightest key always makes way, so a
     * flood neither shuts a newcomer out nor frees a client that has spent more than the flood's.
     */
    public synchronized KeyTable overflow() {
        if (overflow == null) {
            overflow = new KeyTable(layout.windows, OVERFLOW_KEYS, true, ticker);
        }
        return overflow;
    }

    private void inOverflow(Consumer<KeyTable> action) {
        Optional.ofNullable(overflow).ifPresent(action);
    }

    private static int segmentsFor(int maxKeys) {
        return Math.max(1, Math.min(MAX_SEGMENTS, maxKeys / MIN_KEYS_PER_SEGMENT));
    }

    /** Whoever locks the result must then look at {@link KeyTableSegment#mergedInto}. */
    public KeyTableSegment segmentFor(long key) {
        int index = (int) (((key >>> 32) * segments.length()) >>> 32);
        KeyTableSegment segment = segments.get(index);
        return segment != null ? segment : create(index, Gcra.now(ticker));
    }

    // Shares a monitor with setLayout, so that a segment is either made with the new layout or found by the conversion.
    private synchronized KeyTableSegment create(int index, long now) {
        KeyTableSegment segment = segments.get(index);
        if (segment == null) {
            segment = index % span == 0 ? new KeyTableSegment(layout, counter, now) : create(index - index % span, now);
            segments.set(index, segment);
        }
        return segment;
    }

    private synchronized void setLayout(CellLayout fresh) {
        layout = fresh;
    }

    /** Changes the quota in place. Requests of the older engine follow it at once. */
    public void adopt(Gcra[] fresh) {
        synchronized (maintenance) {
            dropDrainedCarry();
            convertTo(layout.changedTo(fresh));
            inOverflow(table -> table.adopt(fresh));
        }
    }

    private void dropDrainedCarry() {
        if (layout.carries && Gcra.now(ticker) - carriesUntil >= 0) {
            convertTo(new CellLayout(layout.windows));
        }
    }

    private void convertTo(CellLayout fresh) {
        setLayout(fresh);
        carriesUntil = Gcra.now(ticker);
        forEachSegment((segment, now) -> {
            long fullAt = now + segment.adopt(fresh, now);
            carriesUntil = fullAt - carriesUntil > 0 ? fullAt : carriesUntil;
        });
    }

    /** Changes the cap. Under a much lower one segments are merged, so that each still has keys to choose from. */
    public void limitTo(int maxKeys) {
        synchronized (maintenance) {
            int before = span;
            int after = before;
            // Doubling keeps an earlier group wholly in a later one.
            while (after * segmentsFor(maxKeys) < segments.length()) {
                after *= 2;
            }
            if (after > before) {
                counter.limitTo(maxKeys, groups(before));
                forEachSegment(KeyTableSegment::sweep);
                setSpan(after);
                for (int index = 0; index < segments.length(); index++) {
                    merge(index, index - index % after);
                }
            }
            counter.limitTo(maxKeys, groups(after));
        }
    }

    private int groups(int width) {
        return (segments.length() + width - 1) / width;
    }

    private synchronized void setSpan(int wider) {
        span = wider;
    }

    private void merge(int index, int first) {
        KeyTableSegment source = segments.get(index);
        if (source == null) {
            return;
        }
        KeyTableSegment target = create(first, Gcra.now(ticker));
        if (source != target) {
            // A request holds one segment of a table at most, so taking two cannot deadlock.
            synchronized (target) {
                synchronized (source) {
                    source.mergeInto(target);
                    segments.set(index, target);
                }
            }
        }
    }

    public void sweep() {
        synchronized (maintenance) {
            forEachSegment(KeyTableSegment::sweep);
            dropDrainedCarry();
            counter.freeUnusedMemory(layout.cells());
            inOverflow(KeyTable::sweep);
        }
    }

    public void clear() {
        synchronized (maintenance) {
            forEachSegment(KeyTableSegment::clear);
        }
    }

    /** Leaves every key room for at least one request. */
    public void unblock() {
        synchronized (maintenance) {
            forEachSegment(KeyTableSegment::unblock);
        }
    }

    /**
     * Copies what the shared store reported. It is dated to the question, so the copy is never stricter than the store.
     */
    public void learn(long key, List<Double> spent, double taken, Pricing pricing, long askedAtNanos) {
        update(key, (segment, now) -> segment.learn(key, spent, taken, pricing, Gcra.toTicks(askedAtNanos), now));
    }

    /** Spends with no test, if there is room for the key. */
    public void charge(long key, long amount, double factor) {
        update(key, (segment, now) -> {
            if (segment.hasRoomFor(key, now)) {
                segment.spend(key, segment.find(key), amount, factor, Pricing.PLAIN, now);
            }
        });
    }

    /** Gives back what a request spent at this factor. */
    public void refund(long key, long amount, double factor, Pricing pricing) {
        update(key, (segment, now) -> segment.refund(key, amount, factor, pricing, now));
    }

    /** What a key has spent in each window, at this price. */
    public List<Double> spent(long key, Pricing pricing) {
        return locked(key, (segment, now) -> {
            int slot = segment.find(key, pricing, now);
            Gcra[] windows = segment.windows();
            return IntStream.range(0, windows.length)
                    .mapToObj(i -> (double) segment.debt(slot, i, pricing, now) / windows[i].interval())
                    .toList();
        });
    }

    public boolean holds(long key) {
        return counter.keys() > 0 && locked(key, (segment, now) -> segment.find(key) != OpenAddressedMap.ABSENT);
    }

    /** Forgets a key, and gives what it had spent in each window; nothing if it was not held. */
    public List<Double> take(long key) {
        return counter.keys() == 0 ? List.of() : locked(key, (segment, now) -> segment.take(key, now));
    }

    /** Adds to each window what {@link #take} gave. */
    public void putBack(long key, List<Double> spent) {
        update(key, (segment, now) -> segment.putBack(key, spent, now));
    }

    public boolean forget(long key) {
        return locked(key, (segment, now) -> segment.forget(key));
    }

    /** Takes the fingerprint of an address. */
    public boolean forgetOverflowOf(long address) {
        KeyTable byAddress = overflow;
        return byAddress != null && byAddress.forget(address);
    }

    public long liveCells() {
        return (long) counter.keys() * layout.windows.length;
    }

    public <T> T locked(long key, SegmentAction<T> action) {
        long now = Gcra.now(ticker);
        KeyTableSegment segment = segmentFor(key);
        while (true) {
            synchronized (segment) {
                KeyTableSegment successor = segment.mergedInto();
                if (successor == null) {
                    return action.apply(segment, segment.clamp(now));
                }
                segment = successor;
            }
        }
    }

    private void update(long key, ObjLongConsumer<KeyTableSegment> action) {
        locked(key, (segment, now) -> {
            action.accept(segment, now);
            return segment;
        });
    }

    private void forEachSegment(ObjLongConsumer<KeyTableSegment> action) {
        KeyTableSegment previous = null;
        for (int index = 0; index < segments.length(); index++) {
            KeyTableSegment segment = segments.get(index);
            if (segment != null && segment != previous) {
                previous = segment;
                long now = Gcra.now(ticker);
                synchronized (segment) {
                    action.accept(segment, segment.clamp(now));
                }
            }
        }
    }
}
