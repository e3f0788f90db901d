package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Runs look-ups away from the event loops, a bounded number at a time, each within a deadline. */
final class DirectoryCalls implements AutoCloseable {

    static final int MOST_AT_ONCE = 64;

    /** A look-up that waits keeps a request and its connection in the heap. */
    private static final int BYTES_OF_A_WAIT = 20_000;

    static final int MOST_WAITING = Heap.largeCacheSize(10_000, BYTES_OF_A_WAIT);

    /** From the moment that a look-up is wanted, so that it bounds a request's wait too. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** A look-up that the directory never saw. */
    static final class NotSentException extends RuntimeException {
        private static final long serialVersionUID = 1;

        NotSentException() {
            super(null, null, false, false);
        }
    }

    private final Scheduler threads =
            Schedulers.newBoundedElastic(MOST_AT_ONCE, MOST_WAITING, "headgate-directory", 60, true);

    private final Turns turns = new Turns(MOST_AT_ONCE, MOST_WAITING);

    /**
     * @param holder whose share it comes out of
     * @param stillWanted asked when its turn comes
     * @param outcome hears the profile, which is null for none, or the failure, before the next look-up starts
     */
    void run(
            Object holder,
            BooleanSupplier stillWanted,
            Supplier<Mono<ConsumerProfile>> lookup,
            BiConsumer<@Nullable ConsumerProfile, @Nullable Throwable> outcome) {
        Turns.Turn turn = turns.take(holder);
        if (turn == null) {
            outcome.accept(null, new NotSentException());
            return;
        }
        AtomicBoolean sent = new AtomicBoolean();
        Mono<ConsumerProfile> call = Mono.defer(() -> {
            sent.set(stillWanted.getAsBoolean());
            return sent.get() ? lookup.get() : Mono.error(new NotSentException());
        });
        turn.started()
                .then(call.subscribeOn(threads))
                .timeout(TIMEOUT, Mono.error(() -> sent.get() ? new TimeoutException() : new NotSentException()))
                .singleOptional()
                .doFinally(signal -> turns.end(turn))
                .subscribe(found -> outcome.accept(found.orElse(null), null), failure -> outcome.accept(null, failure));
    }

    @Override
    public void close() {
        turns.abandonWaiting();
        threads.dispose();
    }
}
