package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.table.Pricing;
import io.lettuce.core.RedisCommandExecutionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/**
 * Finds out whether Redis can keep budgets, which a heartbeat does not show. It writes budgets of its own, also beside each
 * key whose call failed, and so on the same shard and under the same ACL pattern.
 */
final class WriteProbe {

    /** Bounds the calls of one probe. A bad shard that these miss fails again, and is probed then. */
    private static final int MAX_FAILED_KEYS = 32;

    /** So many keys all lie on one of two shards once in 32,768 times. */
    private static final int SPREAD_KEYS = 16;

    /** A key that a probe could not delete expires after this period. */
    private static final RateRule RULE = RateRule.of(List.of(), new Window(1, Duration.ofMinutes(1)));

    private static final double WRITE = 1;
    private static final double DELETE = -Integer.MAX_VALUE;

    private final RedisLink link;
    private final String name = "probe:" + UUID.randomUUID();
    private final Set<String> failedKeys = ConcurrentHashMap.newKeySet();

    WriteProbe(RedisLink link) {
        this.link = link;
    }

    void noteFailure(String key) {
        if (failedKeys.size() < MAX_FAILED_KEYS) {
            failedKeys.add(key);
        }
    }

    boolean hasFailures() {
        return !failedKeys.isEmpty();
    }

    void forgetFailures() {
        failedKeys.clear();
    }

    /** Blocks, and throws Redis's own error if a write fails. Only the monitor's thread calls it. */
    void run(RedisConnection connection, Duration timeout) throws InterruptedException, ExecutionException {
        List<String> failed = List.copyOf(failedKeys);
        List<CompletableFuture<byte[]>> writes = new ArrayList<>();
        writes.add(adjust(connection, List.of(link.names().budget(name)), WRITE, DELETE));
        failed.forEach(key -> writes.add(adjust(connection, List.of(key + ":" + name), WRITE, DELETE)));
        await(writes, timeout);
        if (!connection.isSharded() && !takesAnyKeysTogether(connection, timeout)) {
            connection.markSharded();
        }
        failed.forEach(failedKeys::remove);
    }

    /** A sharded service behind one address either refuses such a call, or runs it all on the first key's shard. */
    private boolean takesAnyKeysTogether(RedisConnection connection, Duration timeout)
            throws InterruptedException, ExecutionException {
        List<String> keys = IntStream.range(0, SPREAD_KEYS)
                .mapToObj(i -> link.names().budget(name + ":{" + i + "}"))
                .toList();
        try {
            await(List.of(adjust(connection, keys, WRITE)), timeout);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof RedisCommandExecutionException) {
                return false;
            }
            throw failure;
        }
        List<CompletableFuture<byte[]>> reads = keys.stream()
                .map(key -> adjust(connection, List.of(key), DELETE))
                .toList();
        await(reads, timeout);
        return reads.stream()
                .allMatch(read -> new ScriptReply(read.join()).budget(1).spent().get(0) > 0);
    }

    /** One call, which adds each amount in turn to each key. */
    private CompletableFuture<byte[]> adjust(RedisConnection connection, List<String> keys, double... amounts) {
        ScriptCall call = new ScriptCall(link);
        for (String key : keys) {
            for (double amount : amounts) {
                call.addBudget(
                        key,
                        Operation.OnBudget.Terms.untested(key, RULE, List.of(amount), Pricing.PLAIN, List.of()),
                        true);
            }
        }
        link.calls.increment();
        return call.send(connection);
    }

    private void await(List<CompletableFuture<byte[]>> calls, Duration timeout)
            throws InterruptedException, ExecutionException {
        link.timer.await(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)), timeout);
    }
}
