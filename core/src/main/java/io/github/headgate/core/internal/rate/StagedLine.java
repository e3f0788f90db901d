package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.charge.Demand;
import io.github.headgate.core.internal.table.Gcra;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a rule's line of a {@link RateCheck} has besides, if the request may wait for it or reserves an estimate in it. */
final class StagedLine {

    /** Reservations are settled all the time, so this is the shortest wait that a header can say. */
    private static final long OPEN_RESERVATIONS_RETRY = Gcra.toTicks(TimeUnit.SECONDS.toNanos(1));

    final long maxWaitNanos;
    final @Nullable Demand demand;

    /** In ticks: the wait that the request has accepted, and the longest that any other window needs. */
    long wait;

    long nextLongestWait;

    /** The window that makes it wait; null if it need not. */
    @Nullable
    Gcra awaited;

    StagedLine(long maxWaitNanos, @Nullable Demand demand) {
        this.maxWaitNanos = maxWaitNanos;
        this.demand = demand;
    }

    /** Gives what to tell a client that the slowest window would keep for so long, or zero if it is to wait instead. */
    long accept(RateCheck.Line line, @Nullable Gcra slowest, long ticks, long now) {
        long longest = Gcra.toTicks(maxWaitNanos);
        awaited = ticks <= longest ? slowest : null;
        wait = ticks;
        nextLongestWait = 0;
        long withoutOpen = 0;
        Gcra[] windows = line.segment.windows();
        for (int i = 0; i < windows.length; i++) {
            long debt = line.debt(i, now);
            long reserve = windows[i].reserve(line.need, line.sharedBy, line.scale);
            if (!windows[i].equals(slowest)) {
                nextLongestWait = Math.max(nextLongestWait, windows[i].waitFor(debt + reserve));
            }
            long settled = demand == null ? debt : windows[i].afterRefund(debt, demand.open(), line.factor);
            withoutOpen = Math.max(withoutOpen, windows[i].waitFor(settled + reserve));
        }
        if (ticks <= longest) {
            return 0;
        }
        return withoutOpen <= longest ? Math.min(ticks, OPEN_RESERVATIONS_RETRY) : ticks;
    }
}
