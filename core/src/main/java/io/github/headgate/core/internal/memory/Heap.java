package io.github.headgate.core.internal.memory;

/** How the heap is divided among all that clients can fill. The rest is for the application and its connections. */
public final class Heap {

    private static final long BYTES = Runtime.getRuntime().maxMemory();

    public static final long FOR_ONE_BODY = BYTES / 8;

    /** The bodies that are being read, or are kept for the upstream. One client's share of it holds the largest. */
    public static final long FOR_BODIES = BYTES / 10 * 3;

    /** The keys of all rate limits, and the anonymous keys of all quotas. */
    public static final long FOR_KEYS = BYTES / 4;

    /** The requests that wait for a turn, a place or a permit. */
    public static final long FOR_WAITING = BYTES / 4;

    private static final long FOR_A_CACHE = BYTES / 64;

    private Heap() {}

    /** The size of a cache whose entries can be worked out again: as wanted, or less in a small heap. */
    public static int cacheSize(int wanted, int bytesAnEntry) {
        return (int) Math.min(wanted, FOR_A_CACHE / bytesAnEntry);
    }

    /** The same with eight times the room, for entries whose loss may cost a real client its request. */
    public static int largeCacheSize(int wanted, int bytesAnEntry) {
        return (int) Math.min(wanted, 8 * FOR_A_CACHE / bytesAnEntry);
    }
}
