package io.github.headgate.core.internal.usage;

/** How a count stood before a request, and whether that fits. */
public record Usage(Period period, long used, Credit credit, Result result) {
    /** A count stops here, where Redis's numbers are still exact. */
    public static final long MOST = 9_000_000_000_000_000L;

    public enum Result {
        FITS,
        /** The store has no room for another anonymous key, and has taken nothing. The overflow budget decides. */
        NO_ROOM,
        OVER_LIMIT,
        /** It would fit, but for what the key's other requests have reserved. */
        RESERVED,
        /** The shared store is unreachable, and what is left of the limit is kept for the other instances. */
        OVER_SHARE
    }

    public static Usage of(QuotaTerms terms, Period period, long used, Credit credit) {
        return new Usage(period, used, credit, terms.fits(used, credit) ? Result.FITS : Result.OVER_LIMIT);
    }

    public Usage with(Result other) {
        return new Usage(period, used, credit, other);
    }

    public Usage withNoRoom() {
        return fits() ? with(Result.NO_ROOM) : this;
    }

    public boolean fits() {
        return result == Result.FITS || result == Result.NO_ROOM;
    }
}
