package io.github.headgate.internal.redis;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Keeps several requests of one client under way, until it is closed. */
final class Traffic implements AutoCloseable {
    private static final int AT_ONCE = 4;

    final AtomicLong served = new AtomicLong();
    final AtomicLong refused = new AtomicLong();

    private final List<CompletableFuture<Void>> senders;
    private volatile boolean closed;

    Traffic(Instance instance, Client client) {
        Runnable sender = () -> {
            while (!closed) {
                (instance.send(client).join() ? served : refused).incrementAndGet();
            }
        };
        senders = Stream.generate(() -> CompletableFuture.runAsync(sender, task -> new Thread(task).start()))
                .limit(AT_ONCE)
                .toList();
        awaitMore();
    }

    void awaitMore() {
        long before = served.get();
        await().pollInterval(Duration.ofMillis(5)).until(() -> served.get() > before + 50 || refused.get() > 0);
    }

    @Override
    public void close() {
        closed = true;
        senders.forEach(CompletableFuture::join);
    }
}
