package io.github.headgate.redis;

import io.github.headgate.core.internal.hold.SharedHolds;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.rate.RemoteStore;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** The part of {@link RedisStore} that its released interface has no methods for. */
record RedisExtensions(GuardedCalls calls, FleetHeartbeat heartbeat, SharedHolds holds, RedisFleet fleet)
        implements StoreExtensions {

    RedisExtensions(GuardedCalls calls, FleetHeartbeat heartbeat) {
        this(calls, heartbeat, new RedisHolds(calls, heartbeat), new RedisFleet(calls));
    }

    @Override
    public CompletionStage<List<RemoteStore.Answer>> adjust(RemoteStore.Claim claim, Pricing pricing) {
        return calls.send(List.of(BudgetScript.Entry.adjust(calls.namespace(), claim, pricing)));
    }

    @Override
    public CompletionStage<?> report(String key, RateRule rule, List<Double> spent) {
        return calls.send(List.of(BudgetScript.Entry.adjustEachWindow(calls.namespace() + key, rule, spent)));
    }

    @Override
    public CompletionStage<List<RemoteStore.Answer>> spend(List<RemoteStore.Claim> claims, List<Room> rooms) {
        return calls.send(IntStream.range(0, claims.size())
                .mapToObj(i -> BudgetScript.Entry.spend(calls.namespace(), claims.get(i), rooms.get(i)))
                .toList());
    }

    @Override
    public LastingUsage openUsage(UsageStore.ThresholdListener listener, IntSupplier mostAnonymousKeys) {
        return new RedisUsage(calls, heartbeat, listener, mostAnonymousKeys);
    }
}
