package io.github.headgate.gateway;

import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/**
 * Tells a watcher how the rest of a filter chain ends, before the signal travels on. It is one operator in place of three
 * {@code doOn} ones, because each signal and each lookup of the context passes through every operator of the chain.
 */
final class Watched extends MonoOperator<Void, Void> {
    /** None of these may throw. */
    interface Watcher {
        void completed();

        default void failed(Throwable failure) {}

        default void cancelled() {}
    }

    private final Watcher watcher;

    Watched(Mono<Void> chain, Watcher watcher) {
        super(chain);
        this.watcher = watcher;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Void> actual) {
        source.subscribe(new Relay(actual, watcher, actual.currentContext()));
    }

    private record Relay(CoreSubscriber<? super Void> actual, Watcher watcher, Context context)
            implements CoreSubscriber<Void> {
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
                    watcher.cancelled();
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
            watcher.failed(failure);
            actual.onError(failure);
        }

        @Override
        public void onComplete() {
            watcher.completed();
            actual.onComplete();
        }
    }
}
