package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.policy.Priority;
import java.util.Arrays;

/**
 * How far each kind of request may fill the limit. Requests rank by priority, then light keys before heavy ones.
 *
 * <p>Critical requests overdraw the limit. The others leave places free for each better rank, but only while that
 * rank is sending, so that nothing is kept for traffic that does not come.
 */
final class PriorityReserve {

    private static final int BEST_NORMAL = rank(Priority.NORMAL, false);

    /** A rank counts as sending until this many limits' worth of requests has been admitted without it. */
    private static final long MEMORY = 20;

    private final long[] lastSeen = new long[rank(Priority.SHEDDABLE, true) + 1];
    private long admitted;

    PriorityReserve() {
        Arrays.fill(lastSeen, Long.MIN_VALUE);
    }

    private static int rank(Priority priority, boolean heavy) {
        int rank = switch (priority) {
            case CRITICAL -> 0;
            case NORMAL -> 2;
            case SHEDDABLE -> 4;
        };
        return heavy ? rank + 1 : rank;
    }

    boolean admits(Priority priority, boolean heavy, int inFlight, int limit) {
        int rank = rank(priority, heavy);
        lastSeen[rank] = admitted;
        if (inFlight >= ceiling(rank, limit)) {
            return false;
        }
        admitted++;
        return true;
    }

    private long ceiling(int rank, long limit) {
        // Chance alone moves a number in flight by about its square root.
        long margin = Math.min(limit, (long) Math.ceil(2 * Math.sqrt((double) limit)));
        if (rank < BEST_NORMAL) {
            return limit + margin / (1 + sending(0, rank, limit));
        }
        int better = sending(BEST_NORMAL, rank, limit);
        return limit - Math.min(better * margin, better * limit / (better + 2));
    }

    private int sending(int fromRank, int toRank, long limit) {
        int count = 0;
        for (int rank = fromRank; rank < toRank; rank++) {
            if (lastSeen[rank] > admitted - MEMORY * limit) {
                count++;
            }
        }
        return count;
    }
}
