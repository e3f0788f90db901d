package io.github.headgate.internal.exchange;

import java.util.concurrent.atomic.AtomicBoolean;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/**
 * Tells a listener how the rest of a filter chain ends, before the signal travels on. It is one operator in place of three
 * {@code doOn} ones, because each signal and each lookup of the context passes through every operator of the chain.
 */
public final class MonoOnTermination extends MonoOperator<Void, Void> {
    /** None of these may throw. */
    public interface Listener {
        void completed();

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
        source.subscribe(new Relay(actual, listener, actual.currentContext(), new AtomicBoolean()));
    }

    private record Relay(CoreSubscriber<? super Void> actual, Listener listener, Context context, AtomicBoolean ended)
            implements CoreSubscriber<Void> {
        /** Retry and CircuitBreaker also cancel what has ended. */
        boolean isFirstSignal() {
            return ended.compareAndSet(false, true);
        }

        @Override
        public Context currentContext() {
            return context;
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            actual.onSubscribe(new Subscription() {
                @Override
                public void request(long demand) {
                    subscription.request(demand);
                }

                @Override
                public void cancel() {
                    if (isFirstSignal()) {
                        listener.cancelled();
                    }
                    subscription.cancel();
                }
            });
        }

        @Override
        public void onNext(Void nothing) {
            // A filter chain has no values.
        }

        @Override
        public void onError(Throwable failure) {
            if (isFirstSignal()) {
                listener.failed(failure);
            }
            actual.onError(failure);
        }

        @Override
        public void onComplete() {
            if (isFirstSignal()) {
                listener.completed();
            }
            actual.onComplete();
        }
    }
}
