package io.github.headgate.core.internal.hold;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request's share of what its key holds, from the asking to the release. */
public final class Hold {

    public enum Result {
        GRANTED,
        /** There was no room, or none in time. */
        FULL,
        /** The shared store is unreachable, and {@code on-failure} is {@code deny}. */
        DENIED
    }

    final long amount;
    final boolean mayWait;
    final CompletableFuture<Result> answer = new CompletableFuture<>();

    /** Completes if the first answer is that it must wait. */
    final CompletableFuture<Hold> queued = new CompletableFuture<>();

    /** Guarded by {@link #key}. */
    boolean held;

    volatile long heldBefore;
    volatile @Nullable HeldKey key;

    Hold(long amount, boolean mayWait) {
        this.amount = amount;
        this.mayWait = mayWait;
    }

    /** It never fails, and may complete on another request's thread. */
    public CompletableFuture<Result> answer() {
        return answer;
    }

    /** Runs the task once it is known that the request has to wait, which is never if it gets an answer first. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the task.
    public void whenQueued(Runnable task) {
        queued.thenRun(task);
    }

    /** What the key's other requests held when this one was granted. */
    public long heldBefore() {
        return heldBefore;
    }

    /** Ends the wait, unless it is granted already. */
    public void giveUp() {
        Objects.requireNonNull(key).withdraw(this, false);
    }

    /** Gives the amount back, or ends the wait. It is safe to repeat. */
    public void release() {
        Objects.requireNonNull(key).withdraw(this, true);
    }
}
