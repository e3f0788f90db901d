package io.github.headgate.internal.servlet;

import io.github.headgate.internal.exchange.ServletConnection;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The thread that serves a request, as its scheduler. While the decision is pending, the thread runs its steps. A platform
 * thread that finds nothing to do is given back to the container, and the request is dispatched again once it is decided.
 */
final class RequestThread extends ServletConnection {

    /** How a wait for the decision has ended. */
    enum Waited {
        DECIDED,
        /** The thread is to return to the container. */
        PARKED,
        CLIENT_LEFT
    }

    /** Redis and the directory mostly answer within this, which costs less than a second pass through the filters. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Between looks at a waiting request's connection. Each takes some of the processor that the service may be short of. */
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** As nginx logs a request whose client has left. */
    static final int CLIENT_LEFT = 499;

    private final @Nullable BooleanSupplier clientLeft;
    private final QueueProbe queue;

    /** Not a monitor, which would pin a virtual thread. It guards the next three. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Queue<Runnable> steps = new ArrayDeque<>(1);
    private @Nullable Thread deciding;
    private @Nullable AsyncContext parkedIn;

    /** The container's thread, while a dispatch is under way. */
    volatile @Nullable Thread dispatching;

    /** From when the thread is given back until the request comes again. */
    volatile boolean away;

    private long queuedNanos = -1;

    /** Whether it has waited since its connection was last looked at. */
    private volatile boolean unseen;

    RequestThread(ServerHttpRequest view, HttpServletRequest request, QueueProbe queue) {
        super(view, containersOwn(request));
        this.clientLeft = (BooleanSupplier) request.getAttribute(QueueProbe.CLIENT_LEFT);
        this.queue = queue;
    }

    private static HttpServletRequest containersOwn(ServletRequest request) {
        return request instanceof ServletRequestWrapper wrapper
                ? containersOwn(wrapper.getRequest())
                : (HttpServletRequest) request;
    }

    @Override
    public boolean hasThread() {
        return true;
    }

    @Override
    public long queuedNanos() {
        if (queuedNanos < 0) {
            queuedNanos = queue.queuedNanos();
        }
        return queuedNanos;
    }

    /** On another thread the container may have recycled the request already. */
    @Override
    public boolean hasClientLeft() {
        return clientLeft != null && Thread.currentThread().equals(dispatching) && clientLeft.getAsBoolean();
    }

    @Override
    public Future<?> schedule(Runnable step, long delayNanos) {
        return delayNanos == 0 && offer(step)
                ? CompletableFuture.completedFuture(null)
                : super.schedule(step, delayNanos);
    }

    /** For reading the body, on a thread of the container's. */
    Scheduler blocking() {
        return Schedulers.fromExecutor(read -> {
            if (!offer(read) && !whileParked(parked -> parked.start(read))) {
                read.run();
            }
        });
    }

    private boolean offer(Runnable step) {
        lock.lock();
        try {
            if (deciding != null) {
                steps.add(step);
                LockSupport.unpark(deciding);
            }
            return deciding != null;
        } finally {
            lock.unlock();
        }
    }

    private boolean whileParked(Consumer<AsyncContext> action) {
        lock.lock();
        try {
            AsyncContext parked = parkedIn;
            if (parked != null) {
                action.accept(parked);
            }
            return parked != null;
        } finally {
            lock.unlock();
        }
    }

    /** Steps come to this thread from now until {@link #await} returns. */
    void beginDeciding() {
        lock.lock();
        try {
            deciding = Thread.currentThread();
        } finally {
            lock.unlock();
        }
    }

    /**
     * @param decision null if it is made already
     * @param parking starts the async mode; null if the thread must stay
     * @param onLeft runs if the client leaves while the request is parked
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The decision has reported its own fault.
    Waited await(@Nullable CompletableFuture<?> decision, @Nullable Supplier<AsyncContext> parking, Runnable onLeft) {
        if (decision == null) {
            return decided();
        }
        Thread own = Thread.currentThread();
        decision.whenComplete((done, fault) -> LockSupport.unpark(own));
        boolean parks = parking != null && !isVirtual(own);
        long idleSince = System.nanoTime();
        long lookedAt = idleSince;
        while (!decision.isDone()) {
            long now = System.nanoTime();
            unseen |= now - lookedAt > GRACE_NANOS;
            if (own.isInterrupted() || now - lookedAt >= LOOK_NANOS) {
                if (own.isInterrupted() || hasClientLeft()) {
                    endDeciding(null);
                    return Waited.CLIENT_LEFT;
                }
                lookedAt = now;
            } else if (runStep(false, null)) {
                idleSince = System.nanoTime();
            } else if (parks && now - idleSince >= GRACE_NANOS) {
                park(Objects.requireNonNull(parking).get(), decision, onLeft);
                return Waited.PARKED;
            } else {
                LockSupport.parkNanos(parks ? idleSince + GRACE_NANOS - now : lookedAt + LOOK_NANOS - now);
            }
        }
        unseen |= System.nanoTime() - lookedAt > GRACE_NANOS;
        return decided();
    }

    private Waited decided() {
        endDeciding(null);
        boolean left = unseen && hasClientLeft();
        unseen = false;
        return left ? Waited.CLIENT_LEFT : Waited.DECIDED;
    }

    /** Java 17 has no method that tells. */
    private static boolean isVirtual(Thread thread) {
        return thread.getClass().getName().equals("java.lang.VirtualThread");
    }

    /** False if there was none. If it was to be the {@code last}, the thread then takes no more. */
    private boolean runStep(boolean last, @Nullable AsyncContext parked) {
        Runnable step;
        lock.lock();
        try {
            step = steps.poll();
            if (step == null && last) {
                deciding = null;
                parkedIn = parked;
            }
        } finally {
            lock.unlock();
        }
        if (step != null) {
            step.run();
        }
        return step != null;
    }

    private void endDeciding(@Nullable AsyncContext parked) {
        boolean more = true;
        while (more) {
            more = runStep(true, parked);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // As above.
    private void park(AsyncContext async, CompletableFuture<?> decision, Runnable onLeft) {
        long usualTimeout = async.getTimeout();
        async.setTimeout(0); // Every wait has a bound of its own.
        away = true;
        endDeciding(async);
        decision.whenComplete((done, fault) -> whileParked(parked -> {
            parkedIn = null;
            parked.setTimeout(usualTimeout);
            parked.dispatch();
        }));
        watchClient(onLeft);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A look after the wait finds nothing to do.
    private void watchClient(Runnable onLeft) {
        if (clientLeft == null) {
            return;
        }
        Runnable look = () -> {
            AtomicReference<@Nullable AsyncContext> left = new AtomicReference<>();
            whileParked(parked -> {
                if (clientLeft.getAsBoolean()) {
                    left.set(parked);
                    parkedIn = null;
                } else {
                    watchClient(onLeft);
                }
            });
            // With no lock held, since the ticket's monitor comes before this one.
            AsyncContext abandoned = left.get();
            if (abandoned != null) {
                onLeft.run();
                abandoned.complete();
            }
        };
        super.schedule(look, LOOK_NANOS);
    }

    /** The container has ended the request by itself. */
    void forgetParking() {
        whileParked(parked -> parkedIn = null);
    }
}
