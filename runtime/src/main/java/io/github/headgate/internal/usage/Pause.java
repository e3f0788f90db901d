package io.github.headgate.internal.usage;

/** Spaces out the repeats of a slow task, so that it takes about a tenth of its thread's time. */
final class Pause {

    private static final int TIMES_AS_LONG = 10;

    private long endsAt = System.nanoTime();

    boolean isOver() {
        return System.nanoTime() - endsAt >= 0;
    }

    /** @param begun {@link System#nanoTime} at the start of the task that has just ended */
    void after(long begun) {
        long now = System.nanoTime();
        endsAt = now + TIMES_AS_LONG * (now - begun);
    }
}
