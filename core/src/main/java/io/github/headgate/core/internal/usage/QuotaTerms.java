package io.github.headgate.core.internal.usage;

import java.util.List;

/**
 * What one request asks of one count.
 *
 * @param limit the smallest limit of the quota's name that the request meets
 * @param ceiling the count that it must not exceed, or {@link #UNENFORCED}
 * @param need the room that it needs under the ceiling
 * @param amount what it spends if it fits; zero for a quota that charges afterwards
 * @param thresholds the percentages of the limit at which an event is due, in rising order
 * @param time in epoch seconds
 */
public record QuotaTerms(
        QuotaId quota,
        QuotaKey key,
        QuotaCalendar calendar,
        long limit,
        long ceiling,
        long need,
        long amount,
        List<Integer> thresholds,
        long time) {
    public static final long UNENFORCED = Long.MAX_VALUE;

    public boolean fits(long used, Credit credit) {
        return used - credit.amount() <= ceiling - need || ceiling == UNENFORCED;
    }

    /** For a part of the count, which is only ever added to. */
    public QuotaTerms ofSplit(QuotaKey split) {
        return new QuotaTerms(quota.splits(), split, calendar, limit, UNENFORCED, 0, 0, List.of(), time);
    }

    /** The count of the highest threshold that {@code used} has reached, or 0. */
    public long thresholdReached(long used, Credit credit) {
        long reached = 0;
        for (int i = 0; i < thresholds.size(); i++) {
            long count = credit.countAt(limit, thresholds.get(i));
            reached = count <= used ? Math.max(reached, count) : reached;
        }
        return reached;
    }
}
