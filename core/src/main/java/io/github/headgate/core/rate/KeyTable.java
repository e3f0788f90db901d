package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one rule. It outlives generations for as long as the rule does.
 *
 * <p>A fingerprint's top bits choose a {@link Segment}, which is made on first use and is its own lock, so neither a
 * resize nor a sweep ever holds more than a small share of the keys.
 */
final class KeyTable {

    private static final int MAX_SEGMENTS = 256;

    /** Eviction looks in one segment only, so at the cap each must hold enough keys to choose from. */
    private static final int MIN_KEYS_PER_SEGMENT = 256;

    private static final AtomicLong RANKS = new AtomicLong();

    /** Tables are locked in this order. Precedence differs between requests and would deadlock. */
    final long lockRank = RANKS.incrementAndGet();

    final Census census;
    final KeyRanking busiest = new KeyRanking();
    final KeyRanking mostRefused = new KeyRanking();

    private final Ticker ticker;
    private final AtomicReferenceArray<@Nullable Segment> segments;
    private volatile Gcra[] windows;

    KeyTable(Gcra[] windows, int maxKeys, Ticker ticker) {
        this.windows = windows;
        this.ticker = ticker;
        this.census = new Census(maxKeys);
        this.segments = new AtomicReferenceArray<>(Math.max(1, Math.min(MAX_SEGMENTS, maxKeys / MIN_KEYS_PER_SEGMENT)));
    }

    Segment segmentFor(long key) {
        int index = (int) (((key >>> 32) * segments.length()) >>> 32);
        Segment segment = segments.get(index);
        return segment != null ? segment : create(index, Gcra.now(ticker));
    }

    // Shares a monitor with setWindows, so that a segment is either made with the new windows or found by adopt.
    private synchronized Segment create(int index, long now) {
        Segment segment = segments.get(index);
        if (segment == null) {
            segment = new Segment(windows, census, now);
            segments.set(index, segment);
        }
        return segment;
    }

    private synchronized void setWindows(Gcra[] fresh) {
        windows = fresh;
    }

    /** Changes the quota in place. Requests of the older generation follow it at once. */
    void adopt(Gcra[] fresh) {
        setWindows(fresh);
        forEachSegment((segment, now) -> segment.adopt(fresh, now));
    }

    void sweep() {
        forEachSegment(Segment::sweep);
    }

    void clear() {
        forEachSegment(Segment::clear);
    }

    /** Counting from when the store was asked keeps the mirror from ever being stricter than the store. */
    void learn(long key, List<Double> spent, double taken, long askedAtNanos) {
        Segment segment = segmentFor(key);
        long now = Gcra.now(ticker);
        synchronized (segment) {
            segment.learn(key, spent, taken, Gcra.toTicks(askedAtNanos), segment.clamp(now));
        }
    }

    boolean forget(long key) {
        Segment segment = segmentFor(key);
        synchronized (segment) {
            return segment.forget(key);
        }
    }

    long liveCells() {
        return (long) census.keys() * windows.length;
    }

    private void forEachSegment(ObjLongConsumer<Segment> action) {
        for (int index = 0; index < segments.length(); index++) {
            Segment segment = segments.get(index);
            if (segment != null) {
                long now = Gcra.now(ticker);
                synchronized (segment) {
                    action.accept(segment, segment.clamp(now));
                }
            }
        }
    }
}
