package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Ticker;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * A limiter for each instance of one load-balanced service, made when the balancer first picks it. Safe for any thread.
 */
final class InstanceLimiters {

    /** Further instances share one limiter, under {@link #OTHERS}. */
    static final int MOST_INSTANCES = 1024;

    static final String OTHERS = "others";

    /** An instance that the balancer has not picked for this long has probably gone. */
    static final long FORGOTTEN_AFTER_NANOS = TimeUnit.MINUTES.toNanos(5);

    private static final class Instance {

        final ConcurrencyLimiter limiter;
        volatile long pickedAt;

        Instance(ConcurrencyLimiter limiter, long now) {
            this.limiter = limiter;
            this.pickedAt = now;
        }
    }

    private final Ticker ticker;
    private final Map<String, Instance> instances = new ConcurrentHashMap<>();
    private AdaptiveConcurrencyLimitOptions options;

    InstanceLimiters(AdaptiveConcurrencyLimitOptions options, Ticker ticker) {
        this.options = options;
        this.ticker = ticker;
    }

    ConcurrencyLimiter of(String name) {
        long now = ticker.read();
        Instance instance = instances.get(name);
        if (instance == null) {
            instance = create(name, now);
        }
        instance.pickedAt = now;
        return instance.limiter;
    }

    // Shares a monitor with reconfigure, so that no limiter is left behind with old options.
    private synchronized Instance create(String name, long now) {
        return instances.computeIfAbsent(
                instances.size() < MOST_INSTANCES ? name : OTHERS,
                absent -> new Instance(new ConcurrencyLimiter(options, ticker), now));
    }

    synchronized void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        options = fresh;
        instances.values().forEach(instance -> instance.limiter.reconfigure(fresh));
    }

    int size() {
        return instances.size();
    }

    /** Forgets the instances that have gone. */
    void sweep() {
        long now = ticker.read();
        instances
                .values()
                .removeIf(instance ->
                        now - instance.pickedAt > FORGOTTEN_AFTER_NANOS && instance.limiter.inFlight() == 0);
    }

    Map<String, LimiterSnapshot> snapshots() {
        Map<String, LimiterSnapshot> snapshots = new TreeMap<>();
        instances.forEach((name, instance) -> snapshots.put(name, instance.limiter.snapshot()));
        return snapshots;
    }
}
