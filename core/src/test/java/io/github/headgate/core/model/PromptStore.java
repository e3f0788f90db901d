package io.github.headgate.core.model;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.shared.SharedStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Makes a store's answers come in a fixed order: each exchange is over when it returns, and no background task runs.
 */
record PromptStore(SharedStore store) implements SharedStore {

    @Override
    public CompletableFuture<?> exchange(List<Operation> operations) {
        store.exchange(operations).orTimeout(30, TimeUnit.SECONDS).join();
        return CompletableFuture.allOf();
    }

    @Override
    public void onTick(Runnable task) {}

    @Override
    public boolean mayEvict() {
        return store.mayEvict();
    }

    @Override
    public Outage outage() {
        return store.outage();
    }

    @Override
    public Outage fallback() {
        return store.fallback();
    }

    @Override
    public void post(Operation operation) {
        store.post(operation);
    }

    @Override
    public void flush() {
        store.flush();
    }

    @Override
    public CompletableFuture<Boolean> forget(String policy, String key) {
        return store.forget(policy, key);
    }

    @Override
    public void announceBackoff(String policy, String service, Duration wait) {
        store.announceBackoff(policy, service, wait);
    }

    @Override
    public Duration leaseLife() {
        return store.leaseLife();
    }

    @Override
    public void schedule(Runnable task, Duration delay) {
        store.schedule(task, delay);
    }
}
