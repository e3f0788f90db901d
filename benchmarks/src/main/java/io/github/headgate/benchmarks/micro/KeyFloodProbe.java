package io.github.headgate.benchmarks.micro;

import java.util.stream.IntStream;

/**
 * Sends fifty million distinct keys past a throttled client, under the given daily quota. Prints the fresh keys that
 * were refused, the requests of the throttled client that were admitted afterwards, and the live heap in MiB.
 */
final class KeyFloodProbe {

    private static final int KEYS = 50_000_000;
    private static final String THROTTLED = "2001:db8::/64";

    private KeyFloodProbe() {}

    public static void main(String[] args) {
        long quota = Long.parseLong(args[0]);
        KeyedLimiter limiter = Contender.HEADGATE.allowing(quota);
        for (long spent = 0; spent < quota; spent++) {
            limiter.check(THROTTLED);
        }
        long refused = IntStream.range(0, KEYS)
                .parallel()
                .filter(key -> !limiter.admits(ClientAddresses.address(key)))
                .count();
        long liveHeap = MemoryProbe.liveHeap();
        System.out.println(refused);
        System.out.println(limiter.admits(THROTTLED) ? 1 : 0);
        System.out.println(liveHeap / (double) (1 << 20));
    }
}
