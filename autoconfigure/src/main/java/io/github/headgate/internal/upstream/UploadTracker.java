package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.policy.Ticker;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/** Follows a request's body, so that a slow client neither holds a permit nor makes the upstream look slow. */
final class UploadTracker extends ServerHttpRequestDecorator {

    /** How often an unfinished body is looked at. */
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A second's worth of looks that find the gateway waiting for the client. An ordinary body has arrived by then. */
    private static final int SLOW_LOOKS = 10;

    private enum State {
        UNREAD,
        ARRIVING,
        ARRIVED,
        BROKEN
    }

    private final Ticker ticker;
    private final AtomicLong demand = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final long length;
    private volatile State state = State.UNREAD;
    private volatile long startedAt;
    private volatile long arrivedAt;
    private volatile @Nullable Future<?> timer;

    UploadTracker(ServerHttpRequest request, Ticker ticker) {
        super(request);
        this.ticker = ticker;
        this.length = request.getHeaders().getContentLength();
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return super.getBody()
                .doOnSubscribe(subscription -> {
                    if (state == State.UNREAD) {
                        startedAt = ticker.read();
                        state = State.ARRIVING;
                    }
                })
                .doOnRequest(more -> demand.accumulateAndGet(more, Operators::addCap))
                .doOnNext(this::received)
                .doOnComplete(() -> finish(State.ARRIVED))
                .doOnError(failure -> finish(State.BROKEN));
    }

    /** The upstream may answer the last byte before the end of the body is signalled. */
    private void received(DataBuffer buffer) {
        demand.decrementAndGet();
        if (length > 0 && bytes.addAndGet(buffer.readableByteCount()) >= length) {
            finish(State.ARRIVED);
        }
    }

    private void finish(State end) {
        if (state == State.ARRIVING) {
            arrivedAt = ticker.read();
            state = end;
            if (end == State.ARRIVED) {
                cancelTimer();
            }
        }
    }

    /**
     * Gives the permits back once the client has held the body up for a second. A look that finds the upstream holding it up
     * cancels one that found the client, since a quick client is also waited for now and then.
     */
    void releasePermitsIfSlow(RequestScheduler scheduler, Ticket ticket, int slowLooks) {
        Runnable look = () -> {
            int looks = isHeldUpByClient() ? slowLooks + 1 : Math.max(0, slowLooks - 1);
            if (looks == SLOW_LOOKS) {
                ticket.releasePermits();
            } else if (state != State.ARRIVED && !ticket.isEnded()) {
                releasePermitsIfSlow(scheduler, ticket, looks);
            }
        };
        timer = scheduler.schedule(look, LOOK_NANOS);
    }

    private void cancelTimer() {
        Future<?> pending = timer;
        if (pending != null) {
            pending.cancel(false);
        }
    }

    /** Whether the body broke off, or the gateway is asking for more of it. With no demand, the upstream is not reading. */
    boolean isHeldUpByClient() {
        return state == State.BROKEN || (state == State.ARRIVING && demand.get() > 0);
    }

    /** When the upstream's time began, in an attempt that started at {@code attemptStart}. */
    long upstreamStart(long attemptStart) {
        return state == State.ARRIVED && arrivedAt - attemptStart > 0 ? arrivedAt : attemptStart;
    }

    /** Whether the body took more of the attempt than it left to the upstream, so that a timeout proves nothing. */
    boolean usedUpTheTime(long attemptStart, long now) {
        long begun = startedAt - attemptStart > 0 ? startedAt : attemptStart;
        return state == State.ARRIVED && arrivedAt - begun > now - arrivedAt;
    }
}
