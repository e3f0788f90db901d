package io.github.headgate.core.internal.override;

import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every override that this instance knows. It outlives reloads. Requests read only {@link #clients}, and take no lock.
 */
public final class OverrideTable {

    /** Counting those that were ended early, until their time would have been up. */
    public static final int MOST_OVERRIDES = 200_000;

    /** The low bits of a version are random, so that two instances do not choose the same one. */
    private static final int RANDOM_BITS = 20;

    /** Hears of each change, on the thread that makes it. */
    public interface Listener {
        void onChange(OperatorOverride override, boolean fromAnotherInstance);
    }

    /** Null while there is no ban and no boost, so that requests look nothing up. */
    public volatile @Nullable ClientOverrides clients;

    private final Ticker ticker;
    private final ClientOverrides index;
    private final Map<OperatorOverride.Id, OperatorOverride> overrides = new HashMap<>();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    public OverrideTable(Ticker ticker) {
        this.ticker = ticker;
        this.index = new ClientOverrides(ticker);
    }

    public long now() {
        return ticker.read();
    }

    public void listen(Listener listener) {
        listeners.add(listener);
    }

    /** Replaces the override of this kind and target; a time of zero ends it. Null if the table is full. */
    public synchronized @Nullable OperatorOverride set(
            OperatorOverride.Id id, OperatorOverride.Details details, Duration time) {
        OperatorOverride before = overrides.get(id);
        if (before == null && overrides.size() >= MOST_OVERRIDES) {
            return null;
        }
        long endsAt = now() + time.toNanos();
        long millis = details.since().toEpochMilli();
        // Later than the one that it replaces, even if that came from an instance whose clock is ahead.
        long order = before == null ? millis : Math.max(millis, (before.version() >> RANDOM_BITS) + 1);
        OperatorOverride override = new OperatorOverride(
                id,
                details,
                (order << RANDOM_BITS) | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS),
                endsAt,
                before != null && before.keptUntil() - endsAt > 0 ? before.keptUntil() : endsAt);
        put(override, false);
        return override;
    }

    /** Takes an override from a store, unless this one or a later one is here already. Gives the one that holds. */
    public synchronized OperatorOverride merge(OperatorOverride override) {
        OperatorOverride known = overrides.get(override.id());
        if (known != null && known.version() >= override.version()) {
            return known;
        }
        put(override, true);
        return override;
    }

    private void put(OperatorOverride override, boolean fromAnotherInstance) {
        overrides.put(override.id(), override);
        updateIndex(override, now());
        listeners.forEach(listener -> listener.onChange(override, fromAnotherInstance));
    }

    private void updateIndex(OperatorOverride override, long nanos) {
        if (!override.id().isForClients()) {
            return;
        }
        ClientIndex own = override.id().kind() == OperatorOverride.Kind.BAN ? index.bans : index.boosts;
        if (override.isInForce(nanos)) {
            own.put(override);
        } else {
            own.remove(override.id().target());
        }
        clients = index.bans.isEmpty() && index.boosts.isEmpty() ? null : index;
    }

    /** Null if there is none, or it is over. */
    public synchronized @Nullable OperatorOverride inForce(OperatorOverride.Id id) {
        OperatorOverride override = overrides.get(id);
        return override != null && override.isInForce(now()) ? override : null;
    }

    /** The policy's pin and dry run, if they are in force. */
    public Stream<OperatorOverride> ofPolicy(String name) {
        return Stream.of(OperatorOverride.Kind.PIN, OperatorOverride.Kind.DRY_RUN)
                .flatMap(
                        kind -> Stream.ofNullable(inForce(new OperatorOverride.Id(kind, new Target.PolicyName(name)))));
    }

    public List<OperatorOverride> inForce() {
        long nanos = now();
        return all().stream().filter(override -> override.isInForce(nanos)).toList();
    }

    /** With those that were ended early. */
    public synchronized List<OperatorOverride> all() {
        return List.copyOf(overrides.values());
    }

    /** Forgets what is over. */
    public synchronized void sweep() {
        long nanos = now();
        overrides.values().stream()
                .filter(override -> !override.isInForce(nanos))
                .forEach(override -> updateIndex(override, nanos));
        overrides.values().removeIf(override -> override.keptUntil() - nanos <= 0);
    }

    /**
     * Forgets this instance's own pins and dry runs of policies that are gone. The fleet's may be for others' policies.
     */
    public synchronized void retainPolicies(Predicate<String> exists) {
        overrides
                .values()
                .removeIf(override -> !override.details().fleet()
                        && override.id().target() instanceof Target.PolicyName policy
                        && !exists.test(policy.name()));
    }
}
