package io.github.headgate.core.rate;

import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Where a fleet keeps the budgets that it shares. Amounts are in requests of cost one.
 *
 * <p>Only {@link #open} may block. A stage completes within the store's timeout, exceptionally if there was no answer.
 */
public interface RemoteStore {

    /**
     * One request's business with one key.
     *
     * @param amount what to spend; zero only reads
     * @param lease what to spend besides, if that leaves every window at least half full
     * @param dryRun whether the other claims go ahead when this one does not pass
     */
    record Claim(String key, RateRule rule, double amount, double lease, boolean dryRun) {}

    /**
     * How one key stood.
     *
     * @param spent in each window, before the claim
     * @param taken what the claim spent, its lease included
     */
    record Answer(List<Double> spent, boolean passes, double taken) {}

    /**
     * The store's health.
     *
     * @param instances the last known size of the fleet
     * @param calls round trips so far, heartbeats included
     * @param problem why the store is unreachable; null while it is not
     */
    record Status(
            int instances,
            long calls,
            long failures,
            @Nullable String problem) {}

    /** Hears, away from any request, what this instance could not know by itself. */
    interface Listener {

        /** An upstream has asked another instance for a pause. */
        void onBackoff(String policy, String service, Duration wait);

        /** An operator has refilled one of the policy's keys. */
        void onReset(String policy);

        /** The store is reachable again, and may hold anything. */
        void onRecovery();
    }

    /** Connects unless connected, and follows these options from now on. It returns also if the store is down. */
    void open(RedisOptions options, Listener listener);

    RedisOptions options();

    /** Null until the store is opened. */
    @Nullable
    Status status();

    boolean isReachable();

    /** The last known size of the fleet; at least one. */
    int instances();

    /** Spends if the claims pass. Where it cannot decide all at once, some may be taken although others fail. */
    CompletionStage<List<Answer>> spend(List<Claim> claims);

    /** Adds each amount with no test. A negative one is a refund. */
    CompletionStage<List<Answer>> adjust(List<Claim> claims);

    /** Refills a key for the whole fleet, and tells whether it was held. */
    CompletionStage<Boolean> forget(String policy, String key);

    /** Passes an upstream's wish for a pause to the other instances. */
    void announceBackoff(String policy, String service, Duration wait);

    /** How long a lease may be used; zero switches leases off. */
    Duration leaseLife();

    /** Runs a quick task once a lease taken now has ended. */
    void afterLease(Runnable task);
}
