package io.github.headgate.redis;

import io.github.headgate.core.rate.RemoteStore.Answer;
import io.github.headgate.redis.BudgetScript.Entry;
import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which claims share a call on one connection.
 *
 * <p>A request goes out at once unless a call has only just been sent, or several are unanswered. It then goes with all
 * the others that wait, at the next answer or with a later request. Where keys of different slots cannot share a call,
 * each request goes at once, in a call for each slot.
 */
final class BudgetSender {

    /**
     * A call costs both sides several times what one more key in it does, so a nearby Redis is sent one at a time. A call
     * that takes longer than this is joined by another, so that requests need not wait out a long round trip.
     */
    private static final long OVERLAP_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** More would only pile up at a Redis that has stalled, where they can no longer be withdrawn. */
    private static final int MAX_CALLS_IN_FLIGHT = 8;

    /** Redis serves nobody else during a script, so a batch is kept to about a millisecond of its time. */
    private static final int KEYS_TO_END_A_BATCH = 128;

    private record Waiting(List<Entry> entries, CompletableFuture<List<Answer>> answers) {}

    final RedisConnection connection;
    private final BudgetScript script;

    /** Bounded by the requests of one timeout, after which the breaker opens. Guarded by this, as are the next two. */
    private final Queue<Waiting> waiting = new ArrayDeque<>();

    private int callsInFlight;
    private long lastSentAt;
    private volatile boolean sharded;

    BudgetSender(RedisConnection connection, BudgetScript script) {
        this.connection = connection;
        this.script = script;
        this.sharded = connection.isCluster();
    }

    /** From now on, keys of different slots never share a call. */
    void splitBySlot() {
        sharded = true;
    }

    boolean splitsBySlot() {
        return sharded;
    }

    /** One call of its own, whatever the keys and whoever is waiting. */
    CompletableFuture<List<Answer>> sendAlone(List<List<Entry>> requests) {
        return script.run(connection, requests);
    }

    /** If the caller completes the result first, as at a timeout, a request that is still waiting is never sent. */
    CompletableFuture<List<Answer>> send(List<Entry> request) {
        if (sharded) {
            return sendBySlot(request);
        }
        Waiting own = new Waiting(request, new CompletableFuture<>());
        sendBatch(own);
        return own.answers();
    }

    /** @param arrival null when a call has ended instead */
    @SuppressWarnings("FutureReturnValueIgnored") // Each request's own future gets the outcome.
    private void sendBatch(@Nullable Waiting arrival) {
        List<Waiting> batch;
        CompletableFuture<List<Answer>> call;
        // The call is queued for writing under the lock, so that Redis sees requests in the order in which they came.
        synchronized (this) {
            if (arrival == null) {
                callsInFlight--;
            } else {
                waiting.add(arrival);
            }
            long now = System.nanoTime();
            boolean mayOverlap = callsInFlight < MAX_CALLS_IN_FLIGHT && now - lastSentAt >= OVERLAP_AFTER_NANOS;
            batch = callsInFlight == 0 || mayOverlap ? takeBatch() : List.of();
            if (batch.isEmpty()) {
                return;
            }
            callsInFlight++;
            lastSentAt = now;
            call = sendAlone(batch.stream().map(Waiting::entries).toList());
        }
        call.whenComplete((answers, failure) -> {
            sendBatch(null);
            int next = 0;
            for (Waiting request : batch) {
                if (failure == null) {
                    request.answers()
                            .complete(answers.subList(
                                    next, next + request.entries().size()));
                } else {
                    request.answers().completeExceptionally(failure);
                }
                next += request.entries().size();
            }
        });
    }

    private List<Waiting> takeBatch() {
        List<Waiting> batch = new ArrayList<>();
        int keys = 0;
        while (keys < KEYS_TO_END_A_BATCH && !waiting.isEmpty()) {
            Waiting request = waiting.remove();
            if (!request.answers().isDone()) {
                batch.add(request);
                keys += request.entries().size();
            }
        }
        return batch;
    }

    private CompletableFuture<List<Answer>> sendBySlot(List<Entry> request) {
        Map<Integer, List<Integer>> bySlot = new HashMap<>();
        for (int i = 0; i < request.size(); i++) {
            bySlot.computeIfAbsent(SlotHash.getSlot(request.get(i).key()), slot -> new ArrayList<>())
                    .add(i);
        }
        Answer[] answers = new Answer[request.size()];
        List<CompletableFuture<?>> calls = new ArrayList<>(bySlot.size());
        for (List<Integer> positions : bySlot.values()) {
            calls.add(sendAlone(List.of(positions.stream().map(request::get).toList()))
                    .thenAccept(part -> {
                        for (int i = 0; i < part.size(); i++) {
                            answers[positions.get(i)] = part.get(i);
                        }
                    }));
        }
        return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> List.of(answers));
    }
}
