package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One round trip for the operations of some requests, from the sending until each has heard how it ended. After a
 * {@linkplain Failure#isTransient transient} failure it is sent again, until its deadline. One thread at a time uses it.
 */
final class Call {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);

    private final RedisLink link;
    private final KeyNames names;
    private final Journal journal;
    private final long deadline;
    private final List<Entry> entries = new ArrayList<>();

    /** That of the latest try; null if the call could not be written. */
    private @Nullable CompletableFuture<byte[]> reply;

    /** Whether a try may have taken effect. */
    private boolean inDoubt;

    /** Null unless the call has usage in it, and is unanswered or in doubt. */
    private Journal.@Nullable Lane lane;

    /** @param deadline by {@link System#nanoTime} */
    Call(RedisLink link, KeyNames names, Journal journal, long deadline) {
        this.link = link;
        this.names = names;
        this.journal = journal;
        this.deadline = deadline;
    }

    private static final class Entry {
        final Request request;
        final Operation operation;

        /** That of usage, which is asked only once however often it is sent. */
        @Nullable
        Long amount;

        Entry(Request request, Operation operation) {
            this.request = request;
            this.operation = operation;
        }

        /** A hold puts itself right, and a test can at worst spend twice. A second refund would admit too much. */
        boolean mayRunTwice() {
            return !(operation instanceof Operation.OnBudget budget)
                    || budget.terms().need() > 0
                    || budget.terms().amounts().stream().allMatch(amount -> amount == 0);
        }
    }

    /** A request's operations must follow each other. */
    void add(Request request, Operation operation) {
        entries.add(new Entry(request, operation));
    }

    /** Queues the call for writing, and is safe under a lock. {@link #follow} must come next. */
    void send(RedisConnection connection) {
        try {
            reply = link.attempt(write(connection.isSharded()).send(connection), deadline);
        } catch (RuntimeException fault) {
            LOG.error("A call to Redis could not be written", fault);
            reply = null;
        }
    }

    private ScriptCall write(boolean sharded) {
        ScriptCall call = new ScriptCall(link);
        KeyNames.Shard shard = null;
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            boolean last =
                    i + 1 == entries.size() || !entries.get(i + 1).request.equals(entry.request);
            if (entry.operation instanceof Operation.OnBudget budget) {
                call.addBudget(names.of(budget), budget.terms(), last);
            } else if (entry.operation instanceof Operation.OnHold hold) {
                call.addHold(names.of(hold), hold.terms(), last);
            } else if (entry.operation instanceof Operation.OnUsage usage) {
                shard = names.shardOf(usage.terms().key());
                entry.amount = entry.amount == null ? usage.amount() : entry.amount;
                call.addUsage(shard, usage, entry.amount, last);
            }
        }
        if (shard != null) {
            // Only a sharded Redis needs the journal beside the counts.
            lane = lane == null ? journal.open(sharded ? shard : names.shard(0)) : lane;
            Optional.ofNullable(journal.lastAnswered(lane.shard())).ifPresent(call::follow);
            call.keepIn(lane.key(), lane.number());
        }
        return call;
    }

    /**
     * Tells each operation how the call ends. No lock may be held, since requests go on from here.
     *
     * @return completes once the call is no reason to hold others back
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed, not dropped.
    CompletableFuture<Void> follow() {
        if (reply == null) {
            fail();
            return CompletableFuture.allOf();
        }
        return reply.handle((answers, failure) -> failure == null ? succeed(answers) : retryOrFail(failure))
                .thenCompose(next -> next);
    }

    private CompletableFuture<Void> succeed(byte[] bytes) {
        link.breaker.succeeded();
        Optional.ofNullable(lane).ifPresent(journal::onAnswered);
        releaseLane();
        ScriptReply answers = new ScriptReply(bytes);
        entries.forEach(entry -> entry.request.tell(() -> answer(entry.operation, answers)));
        return CompletableFuture.allOf();
    }

    private CompletableFuture<Void> retryOrFail(Throwable error) {
        Failure failure = Failure.of(error);
        inDoubt |= failure.mayHaveRun();
        if (!inDoubt) {
            releaseLane();
        }
        if (!failure.isTransient()) {
            return giveUp(error);
        } else if (failure == Failure.KEYS_APART) {
            retryApart(error);
            return CompletableFuture.allOf();
        } else if (failure.mayHaveRun() && lane == null) {
            // With no number, Redis cannot tell that it has run the call before.
            entries.stream().filter(entry -> !entry.mayRunTwice()).forEach(this::fail);
            entries.removeIf(entry -> !entry.mayRunTwice());
        }
        return entries.isEmpty() ? CompletableFuture.allOf() : retry(error, deadline);
    }

    /**
     * A call with one key is served throughout a slot's move, so each key gets its own. Usage needs several, and has to
     * wait for them. It stops early, because a last try that timed out would count towards an outage.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Each operation hears the outcome, and no other slot need wait.
    private void retryApart(Throwable error) {
        Map<String, Call> byKey = new LinkedHashMap<>();
        for (Entry entry : entries) {
            byKey.computeIfAbsent(names.of(entry.operation), key -> new Call(link, names, journal, deadline))
                    .entries
                    .add(entry);
        }
        if (byKey.size() == 1 || lane != null) {
            retry(error, deadline - link.options().timeout().toNanos() / 4);
            return;
        }
        for (Call part : byKey.values()) {
            part.inDoubt = inDoubt;
            part.retry(error, deadline);
        }
    }

    private CompletableFuture<Void> retry(Throwable error, long until) {
        return link.nextTry(until).thenCompose(connection -> {
            if (connection.isEmpty()) {
                return giveUp(error);
            }
            send(connection.get());
            return follow();
        });
    }

    private CompletableFuture<Void> giveUp(Throwable error) {
        link.failed(error, entries.stream().map(entry -> names.of(entry.operation)));
        if (Failure.of(error) == Failure.KEYS_APART && entries.stream().anyMatch(entry -> entry.amount != null)) {
            link.usageProblem.note(CircuitBreaker.describe(error));
        }
        fail();
        return CompletableFuture.allOf();
    }

    private void fail() {
        if (!inDoubt) {
            releaseLane();
        }
        entries.forEach(this::fail);
        if (lane != null) {
            journal.doubt(lane, entries.stream().map(entry -> entry.operation).toList());
        }
    }

    private void fail(Entry entry) {
        entry.request.tell(() -> entry.operation.onFailure(inDoubt));
    }

    private void releaseLane() {
        if (lane != null) {
            journal.release(lane);
            lane = null;
        }
    }

    private void answer(Operation operation, ScriptReply answers) {
        String failure = answers.failure();
        if (failure != null) {
            if (operation instanceof Operation.OnUsage) {
                link.usageProblem.note(failure);
            }
            operation.onFailure(false);
        } else if (operation instanceof Operation.OnBudget budget) {
            budget.onAnswer(answers.budget(budget.terms().rule().windows().size()));
        } else if (operation instanceof Operation.OnHold hold) {
            hold.onAnswer(answers.hold());
        } else if (operation instanceof Operation.OnUsage usage) {
            usage.onAnswer(answers.usage(usage.terms().calendar().zone()));
        }
    }
}
