package io.github.headgate.internal.body;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the heap that all the bodies being kept take together. Safe for any thread. */
final class BodyMemory {

    /** Gateways in one JVM share its heap. */
    static final BodyMemory OF_THE_HEAP = new BodyMemory(Runtime.getRuntime().maxMemory() / 4);

    /** Above the 50 MB that OpenAI takes and the 32 MB of Anthropic. */
    private static final long LARGEST_BODY = 64L << 20;

    /** The last quarter is kept for bodies up to this size, so that large uploads cannot shut out logins. */
    private static final long SMALL_BODY = 64 << 10;

    private final long total;
    private final AtomicLong used = new AtomicLong();

    BodyMemory(long total) {
        this.total = total;
    }

    long largestBody() {
        return Math.min(LARGEST_BODY, total / 2);
    }

    long used() {
        return used.get();
    }

    /** For a body that has {@code held} already. One that no live policy needs gets none of the second half. */
    boolean tryTake(long bytes, long held, boolean live) {
        long most = held + bytes <= SMALL_BODY ? total : total / 4 * 3;
        long allowed = live ? most : total / 2;
        return used.getAndUpdate(before -> before + bytes <= allowed ? before + bytes : before) + bytes <= allowed;
    }

    void giveBack(long bytes) {
        used.addAndGet(-bytes);
    }
}
