package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.policy.Priority;
import java.util.Arrays;

/**
 * How far each rank of request may fill a limit. Requests rank by priority, then by how heavily their key, client or
 * endpoint loads the upstream. Rank 0 is the best.
 *
 * <p>Critical requests overdraw the limit. The others leave places free for each better rank, but only while that
 * rank is sending, so that nothing is kept for traffic that does not come.
 */
final class PriorityReserve {

    /** Light, heavy on one count, or heavy on both. */
    private static final int WEIGHTS = 3;

    static final int RANKS = WEIGHTS * Priority.values().length;

    private static final int BEST_NORMAL = rank(Priority.NORMAL, 0);

    /** A rank counts as sending until this many limits' worth of requests has been admitted without it. */
    private static final long MEMORY = 20;

    private final long[] lastSeen = new long[RANKS];
    private long admitted;

    PriorityReserve() {
        Arrays.fill(lastSeen, Long.MIN_VALUE);
    }

    static int rank(Priority priority, int weight) {
        int level = switch (priority) {
            case CRITICAL -> 0;
            case NORMAL -> 1;
            case SHEDDABLE -> 2;
        };
        return WEIGHTS * level + weight;
    }

    void onArrival(int rank) {
        lastSeen[rank] = admitted;
    }

    void onAdmitted() {
        admitted++;
    }

    boolean admits(int rank, int inFlight, int limit) {
        // No rank is kept out of the first fifth, which spares most requests the arithmetic.
        return 5L * inFlight < limit || inFlight < ceiling(rank, limit);
    }

    /** How many more places a rank may fill than the worst rank that is sending. */
    int advantage(int rank, int limit) {
        int worst = RANKS - 1;
        while (worst > rank && !isSending(worst, limit)) {
            worst--;
        }
        return worst == rank ? 0 : (int) (ceiling(rank, limit) - ceiling(worst, limit));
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
            count += isSending(rank, limit) ? 1 : 0;
        }
        return count;
    }

    private boolean isSending(int rank, long limit) {
        return lastSeen[rank] > admitted - MEMORY * limit;
    }
}
