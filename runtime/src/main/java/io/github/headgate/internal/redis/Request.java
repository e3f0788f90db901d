package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Operations that Redis decides together: those of an exchange, or a single one that was posted. */
final class Request {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);

    final List<Operation> operations;
    final long queuedAt = System.nanoTime();

    /** Null if nobody waits for it. */
    private final @Nullable CompletableFuture<@Nullable Void> heard;

    /** On a sharded Redis, the operations hear from different calls. */
    private final AtomicInteger unheard;

    Request(List<Operation> operations, @Nullable CompletableFuture<@Nullable Void> heard) {
        this.operations = operations;
        this.heard = heard;
        this.unheard = new AtomicInteger(operations.size());
    }

    boolean isAwaited() {
        return heard != null;
    }

    /** Runs the callback of one operation. A fault in it must not keep the other requests of a call from their answers. */
    void tell(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException fault) {
            LOG.error("An answer from Redis could not be taken in", fault);
        }
        if (heard != null && unheard.decrementAndGet() == 0) {
            heard.complete(null);
        }
    }

    void failUnsent() {
        operations.forEach(operation -> tell(() -> operation.onFailure(false)));
    }
}
