package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.memory.FairCapacity;
import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.internal.rate.TurnQueues;
import io.github.headgate.core.policy.Ticker;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait on this instance: no more than the heap has room for, and each with an answer when it shuts down.
 * Safe for any thread.
 */
final class Waits {

    /** Its connection, its headers and the filters that it has passed. */
    private static final long BYTES_A_REQUEST = 32 << 10;

    /** As many as a browser sends at once. */
    private static final long FEW_REQUESTS = 6;

    static final long PLACES = Heap.FOR_WAITING / BYTES_A_REQUEST;

    private final Ticker ticker;
    private final TurnQueues turns;
    private final FairCapacity places = new FairCapacity(PLACES, FEW_REQUESTS);
    private final Set<Wait> open = ConcurrentHashMap.newKeySet();

    /** On the ticker; null until the shutdown begins. */
    private volatile @Nullable Long deadline;

    Waits(Ticker ticker, TurnQueues turns) {
        this.ticker = ticker;
        this.turns = turns;
    }

    boolean hasRoomFor(RequestView request) {
        return places.hasRoom(request.clientName(), 1);
    }

    /** {@link #remove} must follow, if there is a place for the client. */
    boolean tryTakePlace(Wait wait) {
        return places.tryTake(wait.client, 1);
    }

    void add(Wait wait) {
        open.add(wait);
        Long end = deadline;
        if (end != null) {
            stop(List.of(wait), end - ticker.read());
        }
    }

    void remove(Wait wait) {
        open.remove(wait);
        places.giveBack(wait.client, 1);
    }

    int size() {
        return (int) places.used();
    }

    void drain(long nanos) {
        deadline = ticker.read() + nanos;
        stop(open, nanos);
    }

    /** A turn that cannot come in time is refused at once. Nobody knows when a place or a permit will be free. */
    private void stop(Collection<Wait> waits, long nanos) {
        Set<TurnQueues.Place> late = turns.laterThan(nanos);
        for (Wait wait : waits) {
            wait.stopIn(wait.claim instanceof RateClaim turn && late.contains(turn.place()) ? 0 : nanos);
        }
    }
}
