package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** One round trip for the operations of some requests, from the sending until each has heard how it ended. */
final class Call {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);

    /**
     * An error with a code of its own, such as {@code OOM} or {@code NOPERM}, is Redis's refusal to begin. Any other may
     * come from a proxy that has lost the reply.
     */
    private static final Pattern REFUSAL = Pattern.compile("(?!ERR )[A-Z]{3,} ");

    private record Entry(Request request, Operation operation) {}

    private final RedisLink link;
    private final KeyNames names;
    private final Journal journal;
    private final List<Entry> entries = new ArrayList<>();

    private boolean sent;

    /** Null unless the call has been sent with usage in it. */
    private Journal.@Nullable Lane lane;

    Call(RedisLink link, KeyNames names, Journal journal) {
        this.link = link;
        this.names = names;
        this.journal = journal;
    }

    /** A request's operations must follow each other. */
    void add(Request request, Operation operation) {
        entries.add(new Entry(request, operation));
    }

    /** Queues the call for writing. Its reply must be passed to {@link #end}. */
    CompletableFuture<byte[]> send(RedisConnection connection, long timeoutNanos) {
        try {
            ScriptCall call = write(connection.isSharded());
            sent = true;
            return link.guard(call.send(connection), timeoutNanos, call::keys);
        } catch (RuntimeException fault) {
            LOG.error("A call to Redis could not be written", fault);
            return CompletableFuture.failedFuture(fault);
        }
    }

    private ScriptCall write(boolean sharded) {
        ScriptCall call = new ScriptCall(link);
        KeyNames.Shard shard = null;
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            boolean last =
                    i + 1 == entries.size() || !entries.get(i + 1).request().equals(entry.request());
            if (entry.operation() instanceof Operation.OnBudget budget) {
                call.addBudget(names.of(budget), budget.terms(), last);
            } else if (entry.operation() instanceof Operation.OnHold hold) {
                call.addHold(names.of(hold), hold.terms(), last);
            } else if (entry.operation() instanceof Operation.OnUsage usage) {
                shard = names.shardOf(usage.terms().key());
                call.addUsage(shard, usage, last);
            }
        }
        if (shard != null) {
            // Only a sharded Redis needs the journal beside the counts.
            lane = journal.open(sharded ? shard : names.shard(0));
            call.keepIn(lane.key(), lane.number());
        }
        return call;
    }

    /** Tells each operation. No lock may be held, since requests go on from here. */
    void end(byte @Nullable [] reply, @Nullable Throwable failure) {
        boolean inDoubt = sent && failure != null && !isRefusal(failure);
        if (lane != null && !inDoubt) {
            journal.release(lane);
        }
        if (reply != null) {
            ScriptReply answers = new ScriptReply(reply);
            entries.forEach(entry -> entry.request().tell(() -> answer(entry.operation(), answers)));
            return;
        }
        List<Operation.OnUsage> usage = new ArrayList<>();
        for (Entry entry : entries) {
            if (entry.operation() instanceof Operation.OnUsage count) {
                usage.add(count);
            }
            entry.request().tell(() -> entry.operation().onFailure(inDoubt));
        }
        if (lane != null && inDoubt) {
            journal.doubt(lane, usage);
        }
    }

    private static boolean isRefusal(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        String message = String.valueOf(cause.getMessage());
        // Lettuce has no type for a command that it rejects unwritten, because the connection is lost.
        return cause instanceof RedisCommandExecutionException
                ? REFUSAL.matcher(message).lookingAt()
                : message.startsWith("Currently not connected");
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
            usage.onAnswer(answers.usage(usage));
        }
    }
}
