package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Runs look-ups, a bounded number at a time, each within a deadline. */
final class DirectoryCalls implements AutoCloseable {

    /** At first, and always for a directory that needs a thread for each. */
    static final int AT_ONCE = 64;

    /** Each consumer that is found promptly makes room for one more, so that a cold cache fills as fast as the directory allows. */
    static final int MOST_AT_ONCE = Math.max(AT_ONCE, Heap.cacheSize(1024, 20_000));

    private static final long PROMPT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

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
            Schedulers.newBoundedElastic(AT_ONCE, MOST_WAITING, "headgate-directory", 60, true);

    private final Turns turns = new Turns(AT_ONCE, MOST_WAITING);

    /**
     * @param holder whose share it comes out of
     * @param mayBlock whether it must run on a thread of its own
     * @param stillWanted asked when its turn comes
     * @param outcome hears the profile, which is null for none, or the failure, before the next look-up starts
     */
    void run(
            Object holder,
            boolean mayBlock,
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
            return sent.get() ? (mayBlock ? lookup.get() : paced(lookup.get())) : Mono.error(new NotSentException());
        });
        // On another thread in any case: look-ups that end at once would otherwise start each other until the stack is
        // full.
        turn.started()
                .then(call.subscribeOn(mayBlock ? threads : Schedulers.parallel()))
                .timeout(TIMEOUT, Mono.error(() -> sent.get() ? new TimeoutException() : new NotSentException()))
                .singleOptional()
                .doFinally(signal -> turns.end(turn))
                .subscribe(found -> outcome.accept(found.orElse(null), null), failure -> outcome.accept(null, failure));
    }

    /** A slow answer takes one place back, and a key that nobody owns or a failure takes half. */
    private Mono<ConsumerProfile> paced(Mono<ConsumerProfile> call) {
        long sentAt = System.nanoTime();
        AtomicBoolean found = new AtomicBoolean();
        return call.doOnNext(profile -> found.set(true))
                .doFinally(signal -> turns.resize(atOnce -> {
                    int next =
                            !found.get() ? atOnce / 2 : atOnce + (System.nanoTime() - sentAt < PROMPT_NANOS ? 1 : -1);
                    return Math.max(AT_ONCE, Math.min(MOST_AT_ONCE, next));
                }));
    }

    @Override
    public void close() {
        turns.abandonWaiting();
        threads.dispose();
    }
}
