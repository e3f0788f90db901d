package io.github.headgate.redis;

import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The counts of the quotas with {@code store: redis}. A key's counts all lie in one shard, where they change atomically. */
final class RedisUsage implements LastingUsage, UsageStore {

    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);
    private static final Duration CLOSE_POLL = Duration.ofMillis(20);

    private final List<UsageSender> shards;
    private final GuardedCalls calls;
    private final FleetHeartbeat fleet;

    RedisUsage(GuardedCalls calls, FleetHeartbeat fleet, ThresholdListener listener, IntSupplier mostAnonymousKeys) {
        UsageScript.initialize();
        this.calls = calls;
        this.fleet = fleet;
        IntSupplier inOneShard = () -> (mostAnonymousKeys.getAsInt() + UsageScript.SHARDS - 1) / UsageScript.SHARDS;
        this.shards = IntStream.range(0, UsageScript.SHARDS)
                .mapToObj(shard -> new UsageSender(shard, calls, listener, inOneShard))
                .toList();
    }

    private UsageSender shardOf(QuotaClaim claim) {
        return shards.get(UsageScript.shardOf(claim));
    }

    @Override
    public @Nullable Usage peek(QuotaClaim claim) {
        return shardOf(claim).mirror.peek(claim);
    }

    @Override
    public CompletableFuture<List<Usage>> spend(List<QuotaClaim> claims) {
        return ask(UsageScript.Mode.SPEND, claims);
    }

    @Override
    public CompletableFuture<List<Usage>> read(List<QuotaClaim> claims) {
        return ask(UsageScript.Mode.READ, claims);
    }

    /** Claims by different keys may lie in different shards. If one refuses, what the others spent is given back. */
    private CompletableFuture<List<Usage>> ask(UsageScript.Mode mode, List<QuotaClaim> claims) {
        Map<UsageSender, List<QuotaClaim>> parts = new HashMap<>();
        claims.forEach(claim -> parts.computeIfAbsent(shardOf(claim), shard -> new ArrayList<>())
                .add(claim));
        if (parts.size() == 1) {
            return askOneShard(mode, claims);
        }
        Map<UsageSender, CompletableFuture<List<Usage>>> answers = new HashMap<>();
        parts.forEach((shard, part) -> answers.put(shard, askOneShard(mode, part)));
        return CompletableFuture.allOf(answers.values().toArray(CompletableFuture<?>[]::new))
                .thenApply(answered -> {
                    boolean refused = !answers.values().stream()
                            .map(CompletableFuture::join)
                            .allMatch(Usage::allFit);
                    Usage[] usages = new Usage[claims.size()];
                    parts.forEach((shard, part) -> {
                        List<Usage> found =
                                Objects.requireNonNull(answers.get(shard)).join();
                        for (int i = 0; i < part.size(); i++) {
                            usages[claims.indexOf(part.get(i))] = found.get(i);
                            if (refused && mode == UsageScript.Mode.SPEND && Usage.allFit(found)) {
                                add(
                                        part.get(i),
                                        found.get(i).period(),
                                        -part.get(i).amount());
                            }
                        }
                    });
                    return List.of(usages);
                });
    }

    private CompletableFuture<List<Usage>> askOneShard(UsageScript.Mode mode, List<QuotaClaim> claims) {
        UsageSender shard = shardOf(claims.get(0));
        return shard.ask(mode, claims)
                .thenApply(answers -> answers != null
                        ? answers
                        : shard.decideAlone(claims, mode == UsageScript.Mode.SPEND, fleet.instances()));
    }

    @Override
    public void add(QuotaClaim claim, Period period, long amount) {
        shardOf(claim).add(claim, period, amount);
        shardOf(claim).send();
    }

    @Override
    public CompletableFuture<Boolean> reset(QuotaClaim claim) {
        return shardOf(claim).ask(UsageScript.Mode.RESET, List.of(claim)).thenApply(answers -> {
            if (answers == null) {
                throw new IllegalStateException("Redis did not answer");
            }
            return answers.get(0).used() > 0;
        });
    }

    @Override
    public UsageStore counts() {
        return this;
    }

    @Override
    public UsageHistory history() {
        return new RedisUsageHistory(calls);
    }

    @Override
    public Health health() {
        return shards.stream().map(UsageSender::health).reduce(Health::and).orElseThrow();
    }

    @Override
    public void save() {
        shards.forEach(UsageSender::retry);
    }

    @Override
    public void close() {
        long deadline = System.nanoTime() + LONGEST_CLOSE.toNanos();
        while (health().unsaved() > 0 && calls.breaker.sender() != null && System.nanoTime() - deadline < 0) {
            save();
            LockSupport.parkNanos(CLOSE_POLL.toNanos());
        }
    }
}
