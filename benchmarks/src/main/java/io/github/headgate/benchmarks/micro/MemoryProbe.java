package io.github.headgate.benchmarks.micro;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** Prints the heap that a contender keeps: the least and the most for a key, then for a whole rule of ten keys. */
final class MemoryProbe {

    /** A table grows in steps, so the bytes for a key depend on how full it is. These sizes span one step. */
    private static final int[] KEY_COUNTS =
            IntStream.rangeClosed(10, 20).map(step -> step * 50_000).toArray();

    private static final int SMALL_RULES = 1000;

    private MemoryProbe() {}

    public static void main(String[] args) {
        Contender contender = Contender.valueOf(args[0]);
        // The first limiter also loads classes.
        bytesKept(contender, 1, 10);
        DoubleSummaryStatistics perKey = IntStream.of(KEY_COUNTS)
                .mapToDouble(keys -> bytesKept(contender, 1, keys) / keys)
                .summaryStatistics();
        System.out.println(perKey.getMin());
        System.out.println(perKey.getMax());
        System.out.println(bytesKept(contender, SMALL_RULES, 10) / SMALL_RULES);
    }

    private static double bytesKept(Contender contender, int rules, int keys) {
        ClientAddresses traffic = new ClientAddresses(keys);
        List<KeyedLimiter> limiters = new ArrayList<>(rules);
        long before = liveHeap();
        for (int rule = 0; rule < rules; rule++) {
            KeyedLimiter limiter = contender.allowing(1);
            traffic.introduceTo(limiter);
            traffic.verify(limiter, false);
            limiters.add(limiter);
        }
        try {
            return (double) (liveHeap() - before);
        } finally {
            Reference.reachabilityFence(limiters);
            Reference.reachabilityFence(traffic);
        }
    }

    static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
