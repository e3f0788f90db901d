package io.github.headgate.core.internal.usage;

import java.util.List;
import java.util.function.BiConsumer;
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

    Notes notes();

    /** Blocks, and throws if the store fails. Tells for each whether it changed a count, or had a new id. */
    List<Boolean> adjust(List<Adjustment> adjustments);

    Health health();

    /** Starts saving what is unsaved, and may block until that is done. A failure shows in {@link #health}. */
    void save();

    /** Frees memory, which takes time in proportion to the keys. */
    default void sweep(long time) {}

    /** Tells the listener the first and the last epoch second of each time from which counts have been lost. */
    void onLoss(BiConsumer<Long, Long> listener);

    /**
     * What a closed store has not taken.
     *
     * @param rows each with the amount that is to be added
     * @param doubts calls that may have added some of that after all, for {@link #resolve}
     */
    record Leftovers(List<UsageRow> rows, List<String> doubts) {}

    /** Call it once, after {@link #close}. */
    Leftovers leftovers();

    /** Takes back what a call of an earlier process has added, if that took effect. It blocks, and is safe to repeat. */
    default void resolve(String doubt) {}

    /** Saves what it can. */
    @Override
    void close();
}
