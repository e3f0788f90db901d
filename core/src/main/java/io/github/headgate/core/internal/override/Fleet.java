package io.github.headgate.core.internal.override;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The instances that share a store, as operators deal with them. Its methods may block. */
public interface Fleet {

    /**
     * What an instance tells the others about itself.
     *
     * @param application a digest of which application it is an instance of; empty from an older release
     * @param configuration a digest of its settings
     * @param total requests since it started, by outcome
     * @param perSecond the same in its last second
     */
    record Member(
            String id,
            String name,
            String application,
            String configuration,
            Map<String, Long> total,
            Map<String, Double> perSecond) {}

    /** This instance, as it is now. */
    record Self(String name, String application, String configuration, Map<String, Long> total) {}

    /**
     * Loads the fleet's overrides into the table, and keeps the two in step from now on. A second call does nothing.
     */
    void join(OverrideTable overrides, Supplier<Self> self);

    /** Fetches what the others have written. */
    void refresh();

    /** Tells whether the store has the override now. If not, it is sent as soon as the store answers. */
    boolean share(OperatorOverride override);

    /** Whether the store does not have the override yet. */
    boolean isUnshared(OperatorOverride.Id id);

    /** This instance's {@link Member#id}. */
    String ownId();

    /** As last heard; none while the store is unreachable. */
    List<Member> members();

    /** Why overrides cannot be exchanged with a store that is otherwise reachable; null if they can. */
    @Nullable
    String problem();
}
