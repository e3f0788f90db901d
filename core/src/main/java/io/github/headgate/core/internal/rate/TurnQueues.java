package io.github.headgate.core.internal.rate;

import io.github.headgate.core.policy.Ticker;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * The requests that have booked a later turn under a rate limit, in order for each key. Safe for any thread.
 *
 * <p>Giving a turn back shortens the key's debt, so the next request to come gets the last turn that was given out.
 * Those behind the one that left must therefore each move up, or two would share that turn. To do that in logarithmic
 * time, a place notes the time that was given back just ahead of it, and only the first place has its timer set.
 */
public final class TurnQueues {

    private final Ticker ticker;
    private final Map<Object, KeyQueue> queues = new HashMap<>();
    private long arrivals;

    public TurnQueues(Ticker ticker) {
        this.ticker = ticker;
    }

    private static final class KeyQueue {
        final NavigableSet<Place> places = new TreeSet<>(
                Comparator.<Place>comparingLong(place -> place.time).thenComparingLong(place -> place.number));
        final long origin;

        /** The time that was given back in all, and the part of it that was ahead of every place. */
        long returned;

        long returnedAhead;

        KeyQueue(long origin) {
            this.origin = origin;
        }
    }

    /** One request's place. */
    public final class Place {

        private final Object key;
        private final LongConsumer timer;
        private final long number;
        private final long length;
        private final double nanosPerUnit;
        private final long notBefore;

        /** Its turn, from the queue's origin, had no time ever been given back. */
        private final long time;

        private long returnedJustAhead;

        private Place(Object key, KeyQueue queue, Turn turn, LongConsumer timer, long now) {
            this.key = key;
            this.timer = timer;
            this.number = arrivals++;
            this.nanosPerUnit = turn.nanosPerUnit();
            this.length = (long) (turn.units() * nanosPerUnit);
            this.notBefore = now + turn.leastNanos();
            this.time = now - queue.origin + turn.waitNanos() + queue.returned;
        }

        /** Leaves the queue, because the turn has come or because it stays paid. It is safe to repeat. */
        public void leave() {
            synchronized (TurnQueues.this) {
                KeyQueue queue = queues.get(key);
                if (queue != null && queue.places.contains(this)) {
                    remove(queue, this, 0);
                }
            }
        }

        /** Call it once, when the spend is refunded, whether or not the turn has come. */
        public void giveBack() {
            synchronized (TurnQueues.this) {
                KeyQueue queue = queues.get(key);
                if (queue != null && queue.places.contains(this)) {
                    remove(queue, this, length);
                } else if (queue != null) {
                    moveAllUp(queue, length);
                }
            }
        }
    }

    /**
     * A turn that has been paid for.
     *
     * @param leastNanos the wait that the request's other windows need, however far it moves up
     * @param units what it spent, in requests of cost one
     * @param nanosPerUnit how long the window takes to regain one
     */
    public record Turn(long waitNanos, long leastNanos, double units, double nanosPerUnit) {}

    /**
     * {@code timer} is told the nanoseconds until the turn once the place is first, and again if it moves up. It must
     * be quick.
     */
    public synchronized Place enqueue(Object key, Turn turn, LongConsumer timer) {
        long now = ticker.read();
        KeyQueue queue = queues.computeIfAbsent(key, absent -> new KeyQueue(now));
        Place place = new Place(key, queue, turn, timer, now);
        queue.places.add(place);
        if (queue.places.first().equals(place)) {
            timeFirst(queue);
        }
        return place;
    }

    /** Moves the key's requests up by what an earlier one has been refunded, in requests of cost one. */
    public synchronized void moveUp(Object key, double units) {
        KeyQueue queue = queues.get(key);
        if (queue != null) {
            moveAllUp(queue, (long) (units * queue.places.first().nanosPerUnit));
        }
    }

    private void moveAllUp(KeyQueue queue, long nanos) {
        queue.returned += nanos;
        queue.returnedAhead += nanos;
        timeFirst(queue);
    }

    private void remove(KeyQueue queue, Place place, long returned) {
        boolean wasFirst = queue.places.first().equals(place);
        Place next = queue.places.higher(place);
        queue.places.remove(place);
        if (next == null) {
            queue.returned -= place.returnedJustAhead;
        } else {
            next.returnedJustAhead += place.returnedJustAhead + returned;
            queue.returned += returned;
        }
        if (queue.places.isEmpty()) {
            queues.remove(place.key);
        }
        if (wasFirst) {
            timeFirst(queue);
        }
    }

    private void timeFirst(KeyQueue queue) {
        if (!queue.places.isEmpty()) {
            Place first = queue.places.first();
            first.timer.accept(waitOf(queue, first, queue.returnedAhead + first.returnedJustAhead));
        }
    }

    private long waitOf(KeyQueue queue, Place place, long returned) {
        long now = ticker.read();
        return Math.max(0, Math.max(place.time - returned - (now - queue.origin), place.notBefore - now));
    }

    /** The places whose turns are further off than this. */
    public synchronized Set<Place> laterThan(long nanos) {
        Set<Place> late = new HashSet<>();
        for (KeyQueue queue : queues.values()) {
            long returned = queue.returnedAhead;
            for (Place place : queue.places) {
                returned += place.returnedJustAhead;
                if (waitOf(queue, place, returned) > nanos) {
                    late.add(place);
                }
            }
        }
        return late;
    }

    public synchronized int keys() {
        return queues.size();
    }
}
