package io.github.headgate.benchmarks.micro;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/**
 * Times every check while ten million fresh keys pass through a contender. Prints, in microseconds, p99.99, the
 * maximum, and the maximum of the checks during which the collector did not run.
 */
final class TailLatencyProbe {

    private static final int KEYS = 10_000_000;
    private static final int WARM_UP_KEYS = 1_500_000;

    /** No collection is shorter, so only slower checks need a look at the collector. */
    private static final long SHORTEST_COLLECTION_NANOS = 50_000;

    private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    private TailLatencyProbe() {}

    public static void main(String[] args) {
        Contender contender = Contender.valueOf(args[0]);
        long[] nanos = new long[KEYS];
        time(contender.allowing(100), nanos, WARM_UP_KEYS);
        long longestUncollected = time(contender.allowing(100), nanos, KEYS);
        Arrays.sort(nanos);
        System.out.println(nanos[KEYS - KEYS / 10_000] / 1e3);
        System.out.println(nanos[KEYS - 1] / 1e3);
        System.out.println(longestUncollected / 1e3);
    }

    private static long time(KeyedLimiter limiter, long[] nanos, int keys) {
        long longestUncollected = 0;
        long collections = collections();
        long lastEnd = System.nanoTime();
        for (int key = 0; key < keys; key++) {
            String address = ClientAddresses.address(key);
            long start = System.nanoTime();
            if (start - lastEnd > SHORTEST_COLLECTION_NANOS) {
                collections = collections();
                start = System.nanoTime();
            }
            if (!limiter.admits(address)) {
                throw new IllegalStateException("A fresh key was refused");
            }
            lastEnd = System.nanoTime();
            nanos[key] = lastEnd - start;
            long before = collections;
            collections = nanos[key] > SHORTEST_COLLECTION_NANOS ? collections() : before;
            if (collections == before) {
                longestUncollected = Math.max(longestUncollected, nanos[key]);
            }
        }
        return longestUncollected;
    }

    private static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            count += collector.getCollectionCount();
        }
        return count;
    }
}
