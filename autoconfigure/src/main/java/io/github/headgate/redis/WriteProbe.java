package io.github.headgate.redis;

import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore.Answer;
import io.github.headgate.redis.BudgetScript.Entry;
import io.lettuce.core.RedisCommandExecutionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/**
 * Finds out whether Redis can keep budgets, which a heartbeat does not show. It runs the budget script on keys of its own,
 * also beside each key whose call failed, and so on the same shard and under the same ACL pattern.
 */
final class WriteProbe {

    /** Bounds the calls of one probe. A bad shard that these miss fails again, and is probed then. */
    private static final int MAX_FAILED_KEYS = 32;

    /** So many keys all lie on one of two shards once in 32,768 times. */
    private static final int SPREAD_KEYS = 16;

    /** A key that a probe could not delete expires after this period. */
    private static final RateRule RULE = RateRule.of(List.of(), new Window(1, Duration.ofMinutes(1)));

    private final String name = "probe:" + UUID.randomUUID();
    private final Set<String> failedKeys = ConcurrentHashMap.newKeySet();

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
    void run(BudgetSender sender, String namespace, Duration timeout)
            throws InterruptedException, ExecutionException, TimeoutException {
        List<String> failed = List.copyOf(failedKeys);
        List<CompletableFuture<List<Answer>>> writes = new ArrayList<>();
        writes.add(writeAndDelete(sender, namespace + name));
        failed.forEach(key -> writes.add(writeAndDelete(sender, key + ":" + name)));
        await(writes, timeout);
        if (!sender.splitsBySlot() && !takesAnyKeysTogether(sender, namespace, timeout)) {
            sender.splitBySlot();
        }
        failed.forEach(failedKeys::remove);
    }

    private static CompletableFuture<List<Answer>> writeAndDelete(BudgetSender sender, String key) {
        return sender.sendAlone(List.of(write(key), delete(key)));
    }

    /** A sharded service behind one address either refuses such a call, or runs it all on the first key's shard. */
    private boolean takesAnyKeysTogether(BudgetSender sender, String namespace, Duration timeout)
            throws InterruptedException, ExecutionException, TimeoutException {
        List<String> keys = IntStream.range(0, SPREAD_KEYS)
                .mapToObj(i -> namespace + name + ":{" + i + "}")
                .toList();
        try {
            await(List.of(sender.sendAlone(keys.stream().map(WriteProbe::write).toList())), timeout);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof RedisCommandExecutionException) {
                return false;
            }
            throw failure;
        }
        List<CompletableFuture<List<Answer>>> reads =
                keys.stream().map(key -> sender.sendAlone(List.of(delete(key)))).toList();
        await(reads, timeout);
        return reads.stream().allMatch(read -> read.join().get(0).spent().get(0) > 0);
    }

    private static List<Entry> write(String key) {
        return List.of(Entry.adjust(key, RULE, 1, 0));
    }

    private static List<Entry> delete(String key) {
        return List.of(Entry.adjust(key, RULE, -Integer.MAX_VALUE, 0));
    }

    private static void await(List<CompletableFuture<List<Answer>>> calls, Duration timeout)
            throws InterruptedException, ExecutionException, TimeoutException {
        CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                .get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }
}
