package io.github.headgate.redis;

import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.netty.util.Timeout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the claims and additions of one shard to Redis, one call at a time, with all that came in meanwhile.
 *
 * <p>A call that failed may still have taken effect. So nothing else is sent until Redis has said, by the call's number,
 * what became of it. Its additions are then confirmed or sent again. Its spends are taken back, because those requests
 * were decided here, and counted as unreported. That is what counts each amount exactly once.
 */
final class UsageSender {

    /** Redis serves nobody else during a script, so a call is kept to a few milliseconds of its time. */
    private static final int ENTRIES_TO_END_A_CALL = 64;

    /** Its answers are null if Redis gave none. */
    private record Request(
            UsageScript.Mode mode, List<QuotaClaim> claims, CompletableFuture<@Nullable List<Usage>> answers) {}

    /** The requests' entries come last. */
    private record Call(UsageScript.Keys keys, long number, List<UsageScript.Entry> entries, List<Request> requests) {}

    final UsageMirror mirror = new UsageMirror();
    private final String instance = UUID.randomUUID().toString();
    private final int shard;
    private final GuardedCalls calls;
    private final UsageStore.ThresholdListener listener;
    private final IntSupplier mostAnonymousKeys;

    /** Guarded by this, as are the rest. It holds the requests of one timeout at most. */
    private final Queue<Request> waiting = new ArrayDeque<>();

    private long lastNumber;
    private boolean sending;
    private @Nullable Call unsettled;
    private @Nullable String problem;

    /** @param mostAnonymousKeys of one quota, in this shard */
    UsageSender(int shard, GuardedCalls calls, UsageStore.ThresholdListener listener, IntSupplier mostAnonymousKeys) {
        this.shard = shard;
        this.calls = calls;
        this.listener = listener;
        this.mostAnonymousKeys = mostAnonymousKeys;
    }

    /** Gives null if Redis does not answer. The claims then count as never made. */
    CompletableFuture<@Nullable List<Usage>> ask(UsageScript.Mode mode, List<QuotaClaim> claims) {
        Request request = new Request(mode, claims, new CompletableFuture<>());
        synchronized (this) {
            if (unsettled != null || calls.breaker.sender() == null) {
                return CompletableFuture.completedFuture(null);
            }
            waiting.add(request);
        }
        send();
        return request.answers();
    }

    /** While Redis is away, a flood of made-up keys goes uncounted rather than fill the memory. */
    synchronized void add(QuotaClaim claim, Period period, long amount) {
        if (!claim.key().anonymous()
                || mirror.unreported().size() < mostAnonymousKeys.getAsInt()
                || mirror.unreportedOf(claim) != null) {
            mirror.addUnreported(claim, period, amount);
        }
    }

    /** Decides without Redis, and notes what is spent. */
    synchronized List<Usage> decideAlone(List<QuotaClaim> claims, boolean spend, int instances) {
        List<Usage> usages = claims.stream()
                .map(claim -> mirror.decideAlone(claim, calls.options().onFailure(), instances))
                .toList();
        for (int i = 0; spend && Usage.allFit(usages) && i < claims.size(); i++) {
            add(claims.get(i), usages.get(i).period(), claims.get(i).amount());
        }
        return usages;
    }

    synchronized LastingUsage.Health health() {
        long unsaved = (long) mirror.unreported().size() + (unsettled == null ? 0 : 1);
        String cause = calls.breaker.problem() != null && unsaved > 0 ? calls.breaker.problem() : problem;
        return new LastingUsage.Health(unsaved, cause == null ? null : "Redis does not take it (" + cause + ")");
    }

    /** Sends what is waiting, unless a call failed: asking about that one is left to {@link #retry}. */
    void send() {
        start(false);
    }

    void retry() {
        start(true);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each request's own future gets the outcome.
    private void start(boolean maySettle) {
        BudgetSender connected = calls.breaker.sender();
        if (connected == null) {
            takeWaiting().forEach(request -> request.answers().complete(null));
            return;
        }
        Call call;
        boolean settles;
        synchronized (this) {
            settles = unsettled != null;
            call = sending || (settles && !maySettle) ? null : Objects.requireNonNullElseGet(unsettled, this::nextCall);
            if (call == null || call.entries().isEmpty()) {
                return;
            }
            sending = true;
        }
        calls.roundTrips.increment();
        CompletableFuture<List<UsageScript.Answer>> reply = UsageScript.run(
                connected.connection,
                call.keys(),
                instance,
                call.number(),
                mostAnonymousKeys.getAsInt(),
                settles ? List.of() : call.entries());
        Timeout timeout = calls.failAtTimeout(reply);
        reply.whenComplete((answers, failure) -> {
            timeout.cancel();
            if (failure == null) {
                onReply(call, answers, settles);
            } else {
                onFailure(call, failure, settles);
            }
        });
    }

    /** What a key has unreported goes ahead of its next claim, which is tested against the sum. */
    private Call nextCall() {
        Set<UsageScript.Entry> additions = new LinkedHashSet<>();
        List<UsageScript.Entry> claims = new ArrayList<>();
        List<Request> requests = new ArrayList<>();
        while (claims.size() < ENTRIES_TO_END_A_CALL && !waiting.isEmpty()) {
            Request request = waiting.remove();
            requests.add(request);
            int left = request.claims().size();
            for (QuotaClaim claim : request.claims()) {
                Optional.ofNullable(mirror.unreportedOf(claim)).ifPresent(additions::add);
                claims.add(new UsageScript.Entry(
                        request.mode(), --left > 0, claim, claim.calendar().periodAt(claim.time()), claim.amount()));
            }
        }
        mirror.unreported().stream().limit(ENTRIES_TO_END_A_CALL).forEach(additions::add);
        List<UsageScript.Entry> entries = new ArrayList<>(additions);
        entries.addAll(claims);
        return new Call(new UsageScript.Keys(calls.options(), shard), ++lastNumber, entries, requests);
    }

    /** @param answers none if the call never took effect */
    private void onReply(Call call, List<UsageScript.Answer> answers, boolean settled) {
        synchronized (this) {
            for (int i = 0; i < answers.size(); i++) {
                record(call.entries().get(i), answers.get(i), settled);
            }
            sending = false;
            unsettled = null;
            // Redis may answer the question about a call, and still refuse every real one.
            problem = settled && answers.isEmpty() && !mirror.unreported().isEmpty() ? problem : null;
        }
        send();
        int next = answers.size()
                - call.requests().stream()
                        .mapToInt(request -> request.claims().size())
                        .sum();
        for (Request request : settled ? List.<Request>of() : call.requests()) {
            int end = next + request.claims().size();
            request.answers()
                    .complete(
                            next < 0
                                    ? null
                                    : answers.subList(next, end).stream()
                                            .map(UsageScript.Answer::usage)
                                            .toList());
            next = end;
        }
    }

    private void record(UsageScript.Entry entry, UsageScript.Answer answer, boolean settled) {
        Usage usage = answer.usage();
        mirror.learn(entry.claim(), answer);
        if (entry.mode() == UsageScript.Mode.ADD) {
            mirror.addUnreported(entry.claim(), entry.period(), -entry.amount());
        } else if (entry.mode() == UsageScript.Mode.SPEND && settled) {
            mirror.addUnreported(entry.claim(), usage.period(), -answer.taken());
        }
        if (answer.to() > answer.from()) {
            listener.onPassed(entry.claim(), usage.period(), usage.used() + answer.taken(), answer.from(), answer.to());
        }
    }

    private void onFailure(Call call, Throwable failure, boolean settled) {
        calls.failures.increment();
        List<Request> unanswered = new ArrayList<>(call.requests());
        synchronized (this) {
            sending = false;
            unsettled = call;
            problem = CircuitBreaker.describe(failure);
            unanswered.addAll(takeWaiting());
        }
        unanswered.forEach(request -> request.answers().complete(null));
        // One slow reply is settled at once. After an error, that could go round as fast as Redis answers.
        if (!settled && failure instanceof TimeoutException) {
            retry();
        }
    }

    private synchronized List<Request> takeWaiting() {
        List<Request> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }
}
