package io.github.headgate.benchmarks.overload.limiters;

import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.Waiter;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.EndpointLearner;
import java.util.function.Consumer;
import org.apache.catalina.connector.Request;
import org.jspecify.annotations.Nullable;

/** Headgate's concurrency limiter, driven through the same calls as the gateway's filters make. */
public final class HeadgateLimiter implements Limiter {

    private final EndpointLearner endpoints = new EndpointLearner(0);
    private final ConcurrencyLimiter limiter;
    private final long maxWaitNanos;

    private HeadgateLimiter(ConcurrencyLimiter limiter, long maxWaitNanos) {
        this.limiter = limiter;
        this.maxWaitNanos = maxWaitNanos;
    }

    public static Limiter.Factory of(Algorithm algorithm) {
        return of(AdaptiveConcurrencyLimitOptions.defaults(algorithm), Call.AUTOMATIC);
    }

    public static Limiter.Factory of(AdaptiveConcurrencyLimitOptions options, long maxWaitNanos) {
        return (scenario, ticker) -> new HeadgateLimiter(new ConcurrencyLimiter(options, ticker), maxWaitNanos);
    }

    @Override
    public @Nullable Permit tryAcquire(Request request) {
        return permit(limiter.tryAcquire(call(request)));
    }

    @Override
    public @Nullable Wait enqueue(Request request, Consumer<@Nullable Permit> callback) {
        Waiter waiter = limiter.enqueue(call(request), held -> callback.accept(permit(held)));
        return waiter == null ? null : new Wait(waiter::poll, waiter::cancel);
    }

    private Call call(Request request) {
        return new Call(
                request.priority(),
                request.client(),
                request.client(),
                () -> Long.toString(request.client()),
                endpoints.endpointOf("upstream", "GET", request.path(), EndpointLearner.NOBODY),
                request.timeoutNanos(),
                maxWaitNanos,
                0);
    }

    private static @Nullable Permit permit(@Nullable HeldPermit held) {
        if (held == null) {
            return null;
        }
        return new Permit() {
            @Override
            public void finish(boolean success, long latencyNanos) {
                held.record(success ? Outcome.SUCCESS : Outcome.ERROR, latencyNanos);
                held.release();
            }

            @Override
            public void callerLeft(long elapsedNanos) {
                held.callerLeft(elapsedNanos);
                held.release();
            }
        };
    }

    @Override
    public double setting() {
        return limiter.limit();
    }
}
