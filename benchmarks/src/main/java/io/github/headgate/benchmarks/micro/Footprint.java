package io.github.headgate.benchmarks.micro;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** Prints the heap that a contender keeps: for each of a million keys, then for a whole rule of ten keys. */
final class Footprint {

    private static final int MANY_KEYS = 1_000_000;
    private static final int SMALL_RULES = 1000;

    private Footprint() {}

    public static void main(String[] args) {
        Contender contender = Contender.valueOf(args[0]);
        // The first limiter also loads classes.
        bytesKept(contender, 1, 10);
        System.out.println(bytesKept(contender, 1, MANY_KEYS) / MANY_KEYS);
        System.out.println(bytesKept(contender, SMALL_RULES, 10) / SMALL_RULES);
    }

    private static double bytesKept(Contender contender, int rules, int keys) {
        Traffic traffic = new Traffic(keys);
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
