package io.github.headgate.cli.internal.log;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.springframework.util.ReflectionUtils;

/**
 * Passes items on in order to a consumer on a thread of its own, so that two steps of the work use two cores. Closing it
 * waits for the consumer. What the consumer throws comes out of a later call.
 */
public final class Handoff<T> implements Consumer<T>, AutoCloseable {

    /** In characters of text, and so a bound on the memory in transit. */
    private static final int BATCH_LENGTH = 128 * 1024;

    private static final int MOST_BATCHES = 4;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<CompletableFuture<?>> handedOver = new ArrayDeque<>();
    private final ToIntFunction<T> lengthOf;
    private final Consumer<T> consumer;
    private CompletableFuture<?> latest = CompletableFuture.allOf();
    private List<T> batch = new ArrayList<>();
    private int length;
    private boolean failed;

    public Handoff(ToIntFunction<T> lengthOf, Consumer<T> consumer) {
        this.lengthOf = lengthOf;
        this.consumer = consumer;
    }

    @Override
    public void accept(T item) {
        batch.add(item);
        length += 32 + lengthOf.applyAsInt(item);
        if (length >= BATCH_LENGTH) {
            handOver();
            if (handedOver.size() > MOST_BATCHES) {
                await(handedOver.remove());
            }
        }
    }

    private void handOver() {
        List<T> items = batch;
        latest = latest.thenRunAsync(() -> items.forEach(consumer), thread);
        handedOver.add(latest);
        batch = new ArrayList<>(items.size());
        length = 0;
    }

    private void await(CompletableFuture<?> done) {
        try {
            done.join();
        } catch (CompletionException wrapped) {
            failed = true;
            ReflectionUtils.rethrowRuntimeException(Objects.requireNonNull(wrapped.getCause()));
        }
    }

    @Override
    public void close() {
        try {
            if (!failed) {
                handOver();
                await(latest);
            }
        } finally {
            thread.shutdown();
        }
    }
}
