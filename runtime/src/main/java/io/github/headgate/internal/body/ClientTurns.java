package io.github.headgate.internal.body;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the scans that would keep an event loop for too long. A client's tasks run in order and one at a time, so that it
 * keeps at most one processor busy, however many bodies it sends. Safe for any thread.
 */
record ClientTurns(String client) implements Executor {

    /** Of each client that has any that is not done. */
    private static final Map<String, CompletableFuture<Void>> LAST_TASKS = new ConcurrentHashMap<>();

    @Override
    public void execute(Runnable task) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Void> before = LAST_TASKS.put(client, done);
        var unused = Objects.requireNonNullElse(before, CompletableFuture.completedFuture(null))
                .thenRunAsync(task, Schedulers.boundedElastic()::schedule)
                .whenComplete((nothing, failure) -> {
                    LAST_TASKS.remove(client, done);
                    done.complete(null);
                });
    }
}
