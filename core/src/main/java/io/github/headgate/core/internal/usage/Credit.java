package io.github.headgate.core.internal.usage;

/**
 * What operators have added to one key's limit in one period.
 *
 * @param usedBefore the count at the latest credit
 */
public record Credit(long amount, long usedBefore) {

    public static final Credit NONE = new Credit(0, 0);

    /** The limit with the credit in it. */
    public long plus(long limit) {
        return Math.max(0, limit + amount);
    }

    /**
     * The count at which a share of the limit is reached. A balance that is topped up for years has passed every share
     * of its total, so there the share is one of what the latest credit left.
     */
    public long countAt(long limit, int percent) {
        long count = share(plus(limit), percent);
        return count > usedBefore ? count : usedBefore + share(Math.max(0, plus(limit) - usedBefore), percent);
    }

    private static long share(long total, int percent) {
        return total / 100 * percent + (total % 100 * percent + 99) / 100;
    }
}
