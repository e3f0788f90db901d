package io.github.headgate.internal.servlet;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * Measures how long requests wait for a thread of the container, which no filter can see. It sends markers through the
 * same queue. A request that comes out ahead of a marker has waited at least as long as that has. Safe for any thread.
 */
public final class QueueProbe {

    /** A request's attribute, where the container can tell: a {@code BooleanSupplier}. */
    static final String CLIENT_LEFT = QueueProbe.class.getName() + ".clientLeft";

    private static final long PERIOD_MILLIS = 20;

    /** A minute's worth. */
    private static final int MOST_MARKERS = 3000;

    /** So long after the last question, it sends no more. */
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** When each marker that is still in the queue was sent. */
    private final Queue<Long> markers = new LinkedBlockingQueue<>(MOST_MARKERS);

    private final AtomicReference<@Nullable Supplier<@Nullable Executor>> threads = new AtomicReference<>();
    private final AtomicBoolean sending = new AtomicBoolean();
    private volatile long askedAt;

    /** Only the first counts, and not a management port's. */
    void watch(Supplier<@Nullable Executor> executor) {
        threads.compareAndSet(null, executor);
    }

    long queuedNanos() {
        long now = System.nanoTime();
        askedAt = now;
        if (!sending.get() && threads.get() != null && sending.compareAndSet(false, true)) {
            send();
        }
        Long oldest = markers.peek();
        return oldest == null ? 0 : Math.max(0, now - oldest);
    }

    private void send() {
        Long now = System.nanoTime();
        Executor executor = Objects.requireNonNull(threads.get()).get();
        if (executor == null || now - askedAt > IDLE_NANOS) {
            sending.set(false);
            return;
        }
        try {
            if (markers.offer(now)) {
                executor.execute(markers::poll);
            }
        } catch (RejectedExecutionException fullOrStopping) {
            markers.remove(now);
        }
        Schedulers.parallel().schedule(this::send, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }
}
