package io.github.headgate.internal.directory;

import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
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
    private static final int MOST_WAITING = 10_000;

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

    /** Guarded by this, as is the count. */
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    private int running;

    /**
     * @param stillWanted asked when its turn comes
     * @param outcome hears the profile, which is null for none, or the failure, before the next look-up starts
     */
    void run(
            BooleanSupplier stillWanted,
            Supplier<Mono<ConsumerProfile>> lookup,
            BiConsumer<@Nullable ConsumerProfile, @Nullable Throwable> outcome) {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        Runnable call = () -> Mono.defer(() -> {
                    long left = deadline - System.nanoTime();
                    return left > 0 && stillWanted.getAsBoolean()
                            ? Mono.defer(lookup).subscribeOn(threads).timeout(Duration.ofNanos(left))
                            : Mono.<ConsumerProfile>error(new NotSentException())
                                    .subscribeOn(threads);
                })
                .singleOptional()
                .doFinally(signal -> startNext())
                .subscribe(found -> outcome.accept(found.orElse(null), null), failure -> outcome.accept(null, failure));
        boolean startsNow;
        synchronized (this) {
            startsNow = running < MOST_AT_ONCE;
            if (startsNow) {
                running++;
            } else if (waiting.size() < MOST_WAITING) {
                waiting.add(call);
                return;
            }
        }
        if (startsNow) {
            call.run();
        } else {
            outcome.accept(null, new NotSentException());
        }
    }

    private void startNext() {
        Runnable next;
        synchronized (this) {
            next = waiting.poll();
            running -= next == null ? 1 : 0;
        }
        if (next != null) {
            next.run();
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            waiting.clear();
        }
        threads.dispose();
    }
}
