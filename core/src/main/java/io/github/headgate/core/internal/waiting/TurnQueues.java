package io.github.headgate.core.internal.waiting;

import io.github.headgate.core.policy.Ticker;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The requests that have booked a later turn under a rate limit, in order for each key. Safe for any thread.
 *
 * <p>Giving a turn back shortens the key's debt, so the next request to come gets the last turn that was given out. Those
 * behind the one that left must therefore each move up, or two would share that turn. To do that in logarithmic time, a place
 * notes the time that was given back just ahead of it, and only the first place has a timer.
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

        @Nullable
        Future<?> timer;

        KeyQueue(long origin) {
            this.origin = origin;
        }
    }

    /** One request's place. */
    public final class Place {

        private final Object key;
        private final RequestScheduler scheduler;
        private final long number;
        private final long length;
        private final double nanosPerUnit;
        private final long notBefore;

        /** Its turn, from the queue's origin, had no time ever been given back. */
        private final long time;

        private final CompletableFuture<Place> over = new CompletableFuture<>();
        private long returnedJustAhead;

        private Place(Object key, KeyQueue queue, Turn turn, RequestScheduler scheduler, long now) {
            this.key = key;
            this.scheduler = scheduler;
            this.number = arrivals++;
            this.nanosPerUnit = turn.nanosPerUnit();
            this.length = (long) (turn.units() * nanosPerUnit);
            this.notBefore = now + turn.leastNanos();
            this.time = now - queue.origin + turn.waitNanos() + queue.returned;
        }

        /** Completes when the turn has come, on the request's own scheduler, or when it is given back. */
        public CompletableFuture<?> over() {
            return over;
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
            over.complete(this);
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

    public synchronized Place enqueue(Object key, Turn turn, RequestScheduler scheduler) {
        long now = ticker.read();
        KeyQueue queue = queues.computeIfAbsent(key, absent -> new KeyQueue(now));
        Place place = new Place(key, queue, turn, scheduler, now);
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
        if (queue.timer != null) {
            queue.timer.cancel(false);
        }
        if (queue.places.isEmpty()) {
            return;
        }
        Place first = queue.places.first();
        long now = ticker.read();
        long wait = Math.max(
                first.time - queue.returnedAhead - first.returnedJustAhead - (now - queue.origin),
                first.notBefore - now);
        try {
            queue.timer = first.scheduler.schedule(() -> onTurn(queue, first), Math.max(0, wait));
        } catch (RejectedExecutionException shuttingDown) {
            queue.timer = null; // The request's connection is closing, and that gives the turn back.
        }
    }

    private void onTurn(KeyQueue queue, Place place) {
        synchronized (this) {
            if (queue.places.contains(place)) {
                remove(queue, place, 0);
            }
        }
        place.over.complete(place);
    }
}
