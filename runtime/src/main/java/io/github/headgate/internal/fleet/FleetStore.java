package io.github.headgate.internal.fleet;

import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Notes;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The shared store as an instance runs it. Apart from Redis's classes, which an application need not have. */
public interface FleetStore extends SharedStore {

    /**
     * The store's health.
     *
     * @param instances the last known size of the fleet
     * @param calls round trips so far, heartbeats included
     * @param problem why the store is unreachable; null while it is not
     * @param evictsBy the {@code maxmemory-policy} by which it drops keys when full; null if it drops none, or does not tell
     */
    record Status(
            int instances,
            long calls,
            long failures,
            @Nullable String problem,
            @Nullable String evictsBy) {}

    /** Hears, away from any request, what this instance could not know by itself. */
    interface Listener {

        /** An upstream has asked another instance for a pause. */
        void onBackoff(String policy, String service, Duration wait);

        /** An operator has refilled one of the policy's keys. */
        void onReset(String policy);

        /** The store is reachable again, and may hold anything. */
        void onRecovery();
    }

    /** Connects unless connected, and follows these options from now on. It blocks, but returns if the store is down. */
    void open(RedisOptions options, Listener listener);

    /** Null until the store is opened. */
    @Nullable
    Status status();

    Fleet fleet();

    StoredAnswers storedAnswers();

    Notes notes();

    /** The history and the health of the quotas' counts. Call it once, after the store is opened. */
    LastingUsage lastingUsage(SharedUsage counts, Clock clock);
}
