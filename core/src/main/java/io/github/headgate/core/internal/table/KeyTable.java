package io.github.headgate.core.internal.table;

import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one rule. It outlives generations for as long as the rule does.
 *
 * <p>A fingerprint's top bits choose a {@link KeyTableSegment}, which is made on first use and is its own lock, so neither a
 * resize nor a sweep ever holds more than a small share of the keys.
 */
public final class KeyTable {

    /** Far more locks than event loops, so that two requests seldom want the same one. */
    private static final int MAX_SEGMENTS = 256;

    /** Eviction looks in one segment only, so at the cap each must hold enough keys to choose from. */
    private static final int MIN_KEYS_PER_SEGMENT = 256;

    private static final AtomicLong RANKS = new AtomicLong();

    /** Tables are locked in this order. Precedence differs between requests and would deadlock. */
    public final long lockRank = RANKS.incrementAndGet();

    public final KeyCounter counter;
    public final TopKeys busiest = new TopKeys();
    public final TopKeys mostRefused = new TopKeys();

    private final Ticker ticker;
    private final AtomicReferenceArray<@Nullable KeyTableSegment> segments;
    private volatile Gcra[] windows;

    public KeyTable(Gcra[] windows, int maxKeys, Ticker ticker) {
        this.windows = windows;
        this.ticker = ticker;
        this.counter = new KeyCounter(maxKeys);
        this.segments = new AtomicReferenceArray<>(Math.max(1, Math.min(MAX_SEGMENTS, maxKeys / MIN_KEYS_PER_SEGMENT)));
    }

    public KeyTableSegment segmentFor(long key) {
        int index = (int) (((key >>> 32) * segments.length()) >>> 32);
        KeyTableSegment segment = segments.get(index);
        return segment != null ? segment : create(index, Gcra.now(ticker));
    }

    // Shares a monitor with setWindows, so that a segment is either made with the new windows or found by adopt.
    private synchronized KeyTableSegment create(int index, long now) {
        KeyTableSegment segment = segments.get(index);
        if (segment == null) {
            segment = new KeyTableSegment(windows, counter, now);
            segments.set(index, segment);
        }
        return segment;
    }

    private synchronized void setWindows(Gcra[] fresh) {
        windows = fresh;
    }

    /** Changes the quota in place. Requests of the older generation follow it at once. */
    public void adopt(Gcra[] fresh) {
        setWindows(fresh);
        forEachSegment((segment, now) -> segment.adopt(fresh, now));
    }

    public void sweep() {
        forEachSegment(KeyTableSegment::sweep);
    }

    public void clear() {
        forEachSegment(KeyTableSegment::clear);
    }

    /** Copies what the shared store reported. It is dated to the question, so the copy is never stricter than the store. */
    public void learn(long key, List<Double> spent, double taken, long askedAtNanos) {
        KeyTableSegment segment = segmentFor(key);
        long now = Gcra.now(ticker);
        synchronized (segment) {
            segment.learn(key, spent, taken, Gcra.toTicks(askedAtNanos), segment.clamp(now));
        }
    }

    /** Gives back what a request spent at this factor. */
    public void refund(long key, long amount, double factor) {
        KeyTableSegment segment = segmentFor(key);
        long now = Gcra.now(ticker);
        synchronized (segment) {
            segment.refund(key, amount, factor, segment.clamp(now));
        }
    }

    public boolean forget(long key) {
        KeyTableSegment segment = segmentFor(key);
        synchronized (segment) {
            return segment.forget(key);
        }
    }

    public long liveCells() {
        return (long) counter.keys() * windows.length;
    }

    private void forEachSegment(ObjLongConsumer<KeyTableSegment> action) {
        for (int index = 0; index < segments.length(); index++) {
            KeyTableSegment segment = segments.get(index);
            if (segment != null) {
                long now = Gcra.now(ticker);
                synchronized (segment) {
                    action.accept(segment, segment.clamp(now));
                }
            }
        }
    }
}
