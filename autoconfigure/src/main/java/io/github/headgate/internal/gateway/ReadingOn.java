package io.github.headgate.internal.gateway;

import io.github.headgate.internal.metering.ResponseMeter;
import io.github.headgate.internal.upstream.ResponseBody;
import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/**
 * Goes on reading a response for a moment if its client leaves when only the usage is still to come, as clients do at
 * {@code finish_reason}. All that would end the reading waits in {@link #afterwards}. Safe for any thread.
 */
final class ReadingOn {

    private final ResponseMeter meter;

    private final Sinks.Empty<Void> over = Sinks.empty();
    private final AtomicBoolean begun = new AtomicBoolean();
    private volatile boolean ended;
    private volatile @Nullable Subscription source;

    ReadingOn(ResponseMeter meter) {
        this.meter = meter;
    }

    void afterwards(Runnable ending) {
        Subscription rest = source;
        if (rest != null && meter.awaitsUsage() && !ended && begun.compareAndSet(false, true)) {
            over.asMono()
                    .timeout(ResponseBody.LONGEST_READING_ON, Mono.fromRunnable(this::end))
                    .subscribe();
            rest.request(Long.MAX_VALUE);
        }
        if (begun.get()) {
            over.asMono().doOnTerminate(ending).subscribe();
        } else {
            ending.run();
        }
    }

    private void end() {
        ended = true;
        over.tryEmitEmpty();
    }

    /** For a body that the meter has seen. */
    Flux<ByteBuf> relay(Flux<ByteBuf> body) {
        return body.transform(Operators.<ByteBuf, ByteBuf>lift((ignored, client) -> new Relay(client)));
    }

    private final class Relay implements CoreSubscriber<ByteBuf>, Subscription {
        private final CoreSubscriber<? super ByteBuf> client;

        Relay(CoreSubscriber<? super ByteBuf> client) {
            this.client = client;
        }

        @Override
        public Context currentContext() {
            return client.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            source = subscription;
            client.onSubscribe(this);
        }

        /** Reactor Netty releases the bytes when this returns. */
        @Override
        public void onNext(ByteBuf bytes) {
            if (!begun.get()) {
                client.onNext(bytes);
            } else if (!meter.awaitsUsage()) {
                end();
            }
        }

        @Override
        public void onError(Throwable failure) {
            end();
            if (!begun.get()) {
                client.onError(failure);
            }
        }

        @Override
        public void onComplete() {
            end();
            if (!begun.get()) {
                client.onComplete();
            }
        }

        @Override
        public void request(long more) {
            Objects.requireNonNull(source).request(more);
        }

        @Override
        public void cancel() {
            afterwards(Objects.requireNonNull(source)::cancel);
        }
    }
}
