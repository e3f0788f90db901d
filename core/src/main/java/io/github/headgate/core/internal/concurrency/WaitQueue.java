package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.traffic.Hashes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls that wait for a permit, in one line for each rank. Its limiter's lock guards it. */
final class WaitQueue {

    /** Holds a few seconds of one busy gateway's traffic. */
    static final int CAPACITY = 10_000;

    /** While shedding, a line holds this share of the limit, which adds that share of a call's latency at most. */
    private static final double SHORT_LINE_SHARE = 0.4;

    /** Even a small limit needs a few waiters, or its places would stand empty between arrivals. */
    private static final int SHORTEST_LINE = 3;

    /** A rank that is served before other waiters moves quickly, so its line may be so many times as long. */
    private static final double FAVOURED_LINES = 4;

    /** Chance moves a short line all the time, so lots are held against its mean over about so many arrivals. */
    private static final double RECENT_ARRIVALS = 128;

    /** Long enough for a user to finish a task, and short enough that nobody is shut out for good. */
    private static final long ROTATION_NANOS = 60_000_000_000L;

    private final List<Deque<Waiter>> lines = Stream.<Deque<Waiter>>generate(ArrayDeque::new)
            .limit(PriorityReserve.RANKS)
            .toList();
    private List<Waiter> finished = new ArrayList<>();
    private int size;
    private double usuallyFilled;

    int size() {
        return size;
    }

    /**
     * Whether a call may join while shedding. Each client has a lot from 0 to 1, and joins only if the line is usually
     * filled to less than that share. The line settles at the length that lets in as many as are served, so the same
     * clients are refused until the lots are drawn again.
     */
    boolean hasShortLineFor(RankedCall ranked, int limit, long now) {
        int length = lines.get(ranked.queueRank()).size();
        double filled = length / shortLine(limit);
        if (hasWaitersBehind(ranked.queueRank())) {
            return filled <= FAVOURED_LINES;
        }
        usuallyFilled += (Math.min(1, filled) - usuallyFilled) / RECENT_ARRIVALS;
        long bits = Hashes.combine(ranked.call().client(), Math.floorDiv(now, ROTATION_NANOS));
        double lot = (double) (bits >>> 1) / (double) Long.MAX_VALUE;
        return length == 0 || (filled <= 1 && lot >= usuallyFilled);
    }

    private boolean hasWaitersBehind(int rank) {
        for (int worse = rank + 1; worse < lines.size(); worse++) {
            if (!lines.get(worse).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private static double shortLine(int limit) {
        return Math.max(SHORTEST_LINE, SHORT_LINE_SHARE * limit);
    }

    /** Refuses the oldest waiters, down to the length that a line has while shedding. */
    void shorten(int limit) {
        for (Deque<Waiter> line : lines) {
            while (line.size() > shortLine(limit)) {
                finish(line.removeFirst());
            }
        }
    }

    /** A full queue refuses the oldest waiter of its worst rank, or the newcomer if that ranks lower still. */
    boolean add(Waiter waiter) {
        int rank = waiter.ranked.queueRank();
        for (int worst = lines.size() - 1; size == CAPACITY && worst >= rank; worst--) {
            if (!lines.get(worst).isEmpty()) {
                finish(lines.get(worst).removeFirst());
            }
        }
        if (size == CAPACITY) {
            return false;
        }
        lines.get(rank).addLast(waiter);
        waiter.waiting = true;
        size++;
        return true;
    }

    /** Ends the wait of each call for which {@code acquire} finds a permit, the best rank first.
     *
     * @param passesOver whether a line with this oldest waiter is to be served from its other end
     */
    void serve(Predicate<Waiter> passesOver, Function<RankedCall, @Nullable HeldPermit> acquire) {
        for (Deque<Waiter> line : lines) {
            while (!line.isEmpty()) {
                boolean newestFirst = passesOver.test(line.getFirst());
                Waiter next = newestFirst ? line.getLast() : line.getFirst();
                next.permit = acquire.apply(next.ranked);
                if (next.permit == null) {
                    break;
                }
                finish(newestFirst ? line.removeLast() : line.removeFirst());
            }
        }
    }

    void refuse(Waiter waiter) {
        lines.get(waiter.ranked.queueRank()).remove(waiter);
        finish(waiter);
    }

    void drop(Waiter waiter) {
        lines.get(waiter.ranked.queueRank()).remove(waiter);
        waiter.waiting = false;
        size--;
    }

    private void finish(Waiter waiter) {
        waiter.waiting = false;
        size--;
        finished.add(waiter);
    }

    /** The waiters whose callbacks are due, to be run once the lock is released. */
    List<Waiter> takeFinished() {
        if (finished.isEmpty()) {
            return List.of();
        }
        List<Waiter> taken = finished;
        finished = new ArrayList<>();
        return taken;
    }
}
