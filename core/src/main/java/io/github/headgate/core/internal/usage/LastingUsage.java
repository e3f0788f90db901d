package io.github.headgate.core.internal.usage;

import org.jspecify.annotations.Nullable;

/** Counts that outlive the process, with their history: those in the usage file, or those in Redis. */
public interface LastingUsage extends AutoCloseable {

    /**
     * Whether the counts are being saved.
     *
     * @param unsaved the counts with changes that only this process knows
     * @param problem why the latest attempt to save failed; null if it did not
     */
    record Health(long unsaved, @Nullable String problem) {

        public Health and(Health other) {
            return new Health(unsaved + other.unsaved, problem != null ? problem : other.problem);
        }
    }

    UsageHistory history();

    Health health();

    /** Starts saving what is unsaved, and may block until that is done. A failure shows in {@link #health}. */
    void save();

    /** Frees memory, which takes time in proportion to the keys. */
    default void sweep(long time) {}

    /** Saves what it can. */
    @Override
    void close();
}
