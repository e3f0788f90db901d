package io.github.headgate.core.internal.traffic;

/** Quick hashes. They spread well, but are not cryptographic. */
public final class Hashes {

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private Hashes() {}

    /** Every bit of the result depends on every bit of both. */
    public static long combine(long first, long second) {
        long bits = (first ^ (first >>> 32)) * GOLDEN_RATIO + second;
        bits = (bits ^ (bits >>> 29)) * GOLDEN_RATIO;
        bits = (bits ^ (bits >>> 32)) * GOLDEN_RATIO;
        return bits ^ (bits >>> 29);
    }

    static long of(long seed, String text, int from, int to) {
        long bits = seed;
        for (int i = from; i < to; i++) {
            bits = (Long.rotateLeft(bits, 23) ^ text.charAt(i)) * GOLDEN_RATIO;
        }
        return combine(bits, to - from);
    }
}
