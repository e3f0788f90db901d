package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.rate.TurnQueues;
import io.github.headgate.core.policy.Ticker;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The requests that wait on this instance, so that each gets an answer when it shuts down. Safe for any thread. */
final class Waits {

    private final Ticker ticker;
    private final TurnQueues turns;
    private final Set<Wait> open = ConcurrentHashMap.newKeySet();

    /** On the ticker; null until the shutdown begins. */
    private volatile @Nullable Long deadline;

    Waits(Ticker ticker, TurnQueues turns) {
        this.ticker = ticker;
        this.turns = turns;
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
    }

    int size() {
        return open.size();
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
