package io.github.headgate.core.internal.remote;

import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.hold.SharedHolds;
import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.rate.RemoteStore;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** What Headgate's own shared store can do, and the released {@link RemoteStore} has no methods for. */
public interface StoreExtensions {

    /** Null for an application's own store. */
    static @Nullable StoreExtensions of(@Nullable RemoteStore store) {
        return store instanceof Facade<?> facade && Facades.unwrap(facade) instanceof StoreExtensions own ? own : null;
    }

    /** Adds what a key spent without the store to each window, with no test, ahead of any later call for the key. */
    CompletionStage<?> report(String key, RateRule rule, List<Double> spent);

    /**
     * What a claim must find in each bucket, and at which price.
     *
     * @param waitNanos it also passes if the room will be there within this time
     */
    record Room(double requests, long waitNanos, Pricing pricing) {}

    /** As {@link RemoteStore#adjust}, for an amount at this price. */
    CompletionStage<List<RemoteStore.Answer>> adjust(RemoteStore.Claim claim, Pricing pricing);

    Fleet fleet();

    /** As {@link RemoteStore#spend}, but each claim is tested for the given room, in place of its rule's cost. */
    CompletionStage<List<RemoteStore.Answer>> spend(List<RemoteStore.Claim> claims, List<Room> rooms);

    SharedHolds holds();

    /** Starts keeping the counts of quotas. Call it once, after the store is opened. */
    LastingUsage openUsage(UsageStore.ThresholdListener listener, IntSupplier mostAnonymousKeys);
}
