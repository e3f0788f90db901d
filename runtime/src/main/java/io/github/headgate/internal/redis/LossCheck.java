package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.UsageRow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Notices that Redis has lost counts, as after a restart or a failover, and raises them again to what this instance last
 * heard. Only the monitor's thread runs it.
 */
final class LossCheck {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);
    private static final Pattern LOST = Pattern.compile("LOST (\\d+) .*");

    private final RedisLink link;
    private final Journal journal;
    private volatile Supplier<List<UsageRow>> known = List::of;
    private volatile Consumer<Long> listener = seconds -> {};

    LossCheck(RedisLink link, Journal journal) {
        this.link = link;
        this.journal = journal;
    }

    void restoreFrom(Supplier<List<UsageRow>> rows) {
        known = rows;
    }

    /** The listener hears for how many seconds back. */
    void tell(Consumer<Long> losses) {
        listener = losses;
    }

    /** Tells whether counts were lost. An outage has then begun, so that nothing is added to a count that is too low. */
    boolean restoreIfLost(RedisConnection connection, Duration timeout)
            throws InterruptedException, ExecutionException {
        Map<Journal.Lane, CompletableFuture<byte[]>> answers = new HashMap<>();
        for (int shard = 0; shard < KeyNames.SHARDS; shard++) {
            Journal.Lane lane = journal.lastAnswered(shard);
            if (lane != null) {
                ScriptCall question = new ScriptCall(link);
                question.follow(lane);
                answers.put(lane, question.send(connection));
            }
        }
        boolean any = false;
        for (Map.Entry<Journal.Lane, CompletableFuture<byte[]>> answer : answers.entrySet()) {
            try {
                link.timer.await(answer.getValue(), timeout);
            } catch (ExecutionException failure) {
                Matcher lost = LOST.matcher(String.valueOf(
                        NestedExceptionUtils.getMostSpecificCause(failure).getMessage()));
                if (lost.matches()) {
                    link.breaker.open(failure);
                    restore(connection, answer.getKey(), Long.parseLong(lost.group(1)));
                    any = true;
                } else if (!Failure.of(failure).isTransient()
                        || Failure.of(failure).needsNewConnection()) {
                    throw failure;
                }
            }
        }
        return any;
    }

    /** @param kept the number of the lane's last call that Redis still has, or 0 */
    private void restore(RedisConnection connection, Journal.Lane lost, long kept) {
        // One server that is empty has lost this instance's session too, which tells of the earlier periods.
        long since = kept > 0 || connection.isSharded() ? kept : lost.number();
        listener.accept(since == 0 ? Long.MAX_VALUE : 1 + TimeUnit.MICROSECONDS.toSeconds(Journal.micros() - since));
        List<Adjustment> rows = known.get().stream()
                .filter(row ->
                        !connection.isSharded() || KeyNames.shardIndex(row.key().id()) == lost.shard())
                .map(Adjustment::atLeast)
                .toList();
        new RedisUsageHistory(link, () -> connection).adjust(rows);
        journal.forgetAnswered(lost.shard());
        LOG.error("Redis has lost counts of quotas. This instance has restored the " + rows.size()
                + " that it knew, and the report marks their periods as incomplete.");
    }
}
