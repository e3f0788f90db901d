package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import io.lettuce.core.cluster.SlotHash;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.internal.ThreadExecutorMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when requests go to Redis, and which go together.
 *
 * <p>Exchanges and posted operations wait in one queue, and leave it in batches. A batch is one call, or on a sharded Redis
 * one for each slot. The queue is due once the event loop that filled it has nothing more to read: at once on an idle
 * gateway, and after many requests on a busy one. It then goes unless a batch has only just been sent, or several are
 * unanswered, and otherwise at the next answer, with a later request, or at the tick.
 */
final class Sender {

    /**
     * A call costs both sides several times what one more operation in it does, so a nearby Redis is sent one batch at a
     * time. One that takes longer than this is joined by another, so that requests need not wait out a long round trip.
     */
    private static final long OVERLAP_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** More would only pile up at a Redis that has stalled, where they can no longer be withdrawn. */
    private static final int MOST_UNANSWERED = 8;

    /** Redis serves nobody else during a script, so a batch is kept to a few milliseconds of its time. */
    private static final int OPERATIONS_TO_END_A_BATCH = 192;

    /** With a tick on top, that is within the second that a posted operation may wait. */
    private static final long LONGEST_POSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(900);

    private final RedisLink link;
    final Journal journal;

    /** Bounded by the requests of one timeout, after which the breaker opens and they fail unsent. */
    private final Queue<Request> queue = new ConcurrentLinkedQueue<>();

    private final AtomicInteger unanswered = new AtomicInteger();

    /** Posted operations wait for a flush, so that a request's go together. */
    private volatile boolean unflushed;

    private volatile boolean due;
    private volatile long dueSince;
    private volatile long lastSentAt;
    private volatile @Nullable RedisConnection lastSentOn;

    /** Whether the last batch was full, so that the rest has nothing to gain by waiting. */
    private volatile boolean overflowed;

    /** Counts each batch before it is taken, so a change shows that what was queued before is on its way. */
    private final AtomicInteger batches = new AtomicInteger();

    Sender(RedisLink link) {
        this.link = link;
        this.journal = new Journal(link);
    }

    CompletableFuture<?> exchange(List<Operation> operations) {
        if (operations.isEmpty()) {
            return CompletableFuture.allOf();
        }
        CompletableFuture<@Nullable Void> heard = new CompletableFuture<>();
        queue.add(new Request(operations, heard));
        sendSoon();
        return heard;
    }

    void post(Operation operation) {
        queue.add(new Request(List.of(operation), null));
        unflushed = true;
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            sendSoon();
        }
    }

    /** Redis answers faster than a gateway reads, so without this wait every request would have a call to itself. */
    private void sendSoon() {
        EventExecutor loop = ThreadExecutorMap.currentExecutor();
        if (loop == null || link.breaker.connection() == null) {
            sendNow();
            return;
        }
        int before = batches.get();
        try {
            loop.execute(() -> {
                if (batches.get() == before) {
                    sendNow();
                }
            });
        } catch (RejectedExecutionException shuttingDown) {
            sendNow();
        }
    }

    void sendNow() {
        if (!queue.isEmpty()) {
            if (!due) {
                dueSince = System.nanoTime();
                due = true;
            }
            sendIfDue();
        }
    }

    /** Only one thread may call it. */
    void tick() {
        RedisConnection connection = link.breaker.connection();
        if (connection != null) {
            journal.settle(connection);
        }
        Request oldest = queue.peek();
        if (oldest != null && (due || System.nanoTime() - oldest.queuedAt >= LONGEST_POSTED_NANOS)) {
            sendNow();
        }
    }

    boolean isIdle() {
        return queue.isEmpty() && unanswered.get() == 0;
    }

    /** For a shutdown. Blocks and goes on sending until the work is done, Redis is away or the time is up. */
    void drain(BooleanSupplier done, Duration longest) {
        long deadline = System.nanoTime() + longest.toNanos();
        while (!done.getAsBoolean() && link.breaker.connection() != null && System.nanoTime() - deadline < 0) {
            sendNow();
            LockSupport.parkNanos(OVERLAP_AFTER_NANOS);
        }
    }

    /** Blocks, for the timeout at most. The breaker must be open, so that no more calls are sent. */
    void awaitAnswers() {
        while (hasUnanswered()) {
            LockSupport.parkNanos(OVERLAP_AFTER_NANOS);
        }
    }

    private synchronized boolean hasUnanswered() {
        return unanswered.get() > 0;
    }

    private boolean mayOverlap() {
        int open = unanswered.get();
        RedisConnection last = lastSentOn;
        // Calls that wait for a new connection are not to be overtaken.
        if (open == 0 || (last != null && last.isBroken())) {
            return open == 0;
        }
        return open < MOST_UNANSWERED && (overflowed || System.nanoTime() - lastSentAt >= OVERLAP_AFTER_NANOS);
    }

    private void sendIfDue() {
        while (due && mayOverlap() && link.breaker.connection() != null) {
            sendBatch();
        }
        while (link.breaker.connection() == null) {
            Request request = queue.poll();
            if (request == null) {
                return;
            }
            request.failUnsent();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each operation hears the outcome.
    private void sendBatch() {
        List<Request> expired = new ArrayList<>(0);
        List<Call> calls;
        // Calls are queued for writing under the lock, so that Redis sees operations in the order in which they came.
        synchronized (this) {
            RedisConnection connection = link.breaker.connection();
            if (connection == null || !due || !mayOverlap()) {
                return;
            }
            unanswered.incrementAndGet();
            lastSentAt = System.nanoTime();
            lastSentOn = connection;
            long timeout = link.options().timeout().toNanos();
            long waitingSince = dueSince;
            List<Request> batch = takeBatch(waitingSince, timeout, expired);
            long deadline = System.nanoTime() + timeout - longestWait(batch, waitingSince);
            calls = callsFor(batch, connection.isSharded(), deadline);
            calls.forEach(call -> call.send(connection));
        }
        expired.forEach(Request::failUnsent);
        CompletableFuture<?>[] ended = new CompletableFuture<?>[calls.size()];
        for (int i = 0; i < ended.length; i++) {
            ended[i] = calls.get(i).follow();
        }
        CompletableFuture.allOf(ended).whenComplete((done, failure) -> {
            unanswered.decrementAndGet();
            sendIfDue();
        });
    }

    private List<Request> takeBatch(long waitingSince, long timeout, List<Request> expired) {
        List<Request> batch = new ArrayList<>();
        batches.incrementAndGet();
        due = false;
        overflowed = false;
        for (int operations = 0; operations < OPERATIONS_TO_END_A_BATCH; ) {
            Request request = queue.poll();
            if (request == null) {
                return batch;
            } else if (request.isAwaited() && waitOf(request, waitingSince) >= timeout) {
                expired.add(request);
            } else {
                batch.add(request);
                operations += request.operations.size();
            }
        }
        overflowed = true;
        due = true;
        return batch;
    }

    private long longestWait(List<Request> batch, long waitingSince) {
        for (Request request : batch) {
            if (request.isAwaited()) {
                return waitOf(request, waitingSince);
            }
        }
        return 0;
    }

    /** Waiting for Redis counts towards the timeout. Waiting for a busy event loop does not, or that would start an outage. */
    private long waitOf(Request request, long waitingSince) {
        return Math.max(0, Math.min(lastSentAt - request.queuedAt, lastSentAt - waitingSince));
    }

    private List<Call> callsFor(List<Request> batch, boolean sharded, long deadline) {
        KeyNames names = link.names();
        List<Call> calls = new ArrayList<>(1);
        Map<Integer, Call> bySlot = new HashMap<>();
        for (Request request : batch) {
            for (Operation operation : request.operations) {
                Integer slot = sharded ? SlotHash.getSlot(names.of(operation)) : 0;
                Call call = bySlot.get(slot);
                if (call == null) {
                    call = new Call(link, names, journal, deadline);
                    bySlot.put(slot, call);
                    calls.add(call);
                }
                call.add(request, operation);
            }
        }
        return calls;
    }
}
