package io.github.headgate.internal.exchange;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/**
 * Tells a listener how the rest of a filter chain ends, before the signal travels on. It is one operator in place of
 * several, because each signal and each lookup of the context passes through every operator of the chain.
 */
public final class MonoOnTermination extends MonoOperator<Void, Void> {

    /** None of these may throw. */
    public interface Listener {

        /** Asked once, when the chain has completed or failed. What it gives, if anything, takes that signal's place. */
        default @Nullable Mono<Void> instead(@Nullable Throwable failure) {
            return null;
        }

        default void completed() {}

        default void failed(Throwable failure) {}

        default void cancelled() {}
    }

    private final Listener listener;

    public MonoOnTermination(Mono<Void> chain, Listener listener) {
        super(chain);
        this.listener = listener;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Void> actual) {
        Relay relay = new Relay(actual, listener);
        actual.onSubscribe(relay);
        source.subscribe(relay);
    }

    private static final class Relay implements CoreSubscriber<Void>, Subscription {

        private final CoreSubscriber<? super Void> actual;
        private final Listener listener;
        private final Context context;

        /** Retry and CircuitBreaker also cancel what has ended. */
        private final AtomicBoolean ended = new AtomicBoolean();

        private volatile @Nullable Subscription subscription;
        private volatile boolean cancelled;
        private boolean replaced;

        Relay(CoreSubscriber<? super Void> actual, Listener listener) {
            this.actual = actual;
            this.listener = listener;
            this.context = actual.currentContext();
        }

        @Override
        public Context currentContext() {
            return context;
        }

        @Override
        public void onSubscribe(Subscription fresh) {
            subscription = fresh;
            if (cancelled) {
                fresh.cancel();
            } else {
                fresh.request(Long.MAX_VALUE);
            }
        }

        @Override
        public void request(long demand) {
            // A filter chain has no values, so there is nothing to hold back.
        }

        @Override
        public void cancel() {
            cancelled = true;
            if (ended.compareAndSet(false, true)) {
                listener.cancelled();
            }
            Subscription current = subscription;
            if (current != null) {
                current.cancel();
            }
        }

        @Override
        public void onNext(Void nothing) {}

        @Override
        public void onError(Throwable failure) {
            if (!isReplaced(failure)) {
                if (ended.compareAndSet(false, true)) {
                    listener.failed(failure);
                }
                actual.onError(failure);
            }
        }

        @Override
        public void onComplete() {
            if (!isReplaced(null)) {
                if (ended.compareAndSet(false, true)) {
                    listener.completed();
                }
                actual.onComplete();
            }
        }

        private boolean isReplaced(@Nullable Throwable failure) {
            Mono<Void> other = replaced || cancelled ? null : listener.instead(failure);
            if (other != null) {
                replaced = true;
                other.subscribe(this);
            }
            return other != null;
        }
    }
}
