package io.github.headgate.core.internal.usage;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where the counts of quotas are kept. No method blocks, and each answers in the order of its claims. */
public interface UsageStore {
    /** Hears, on any thread, that a count has passed thresholds. It must be quick. */
    @FunctionalInterface
    interface ThresholdListener {
        /** The thresholds passed are those whose counts are above {@code from} and at most {@code to}. */
        void onPassed(QuotaClaim claim, Period period, long used, long from, long to);
    }

    /** What this instance knows without asking anyone; null if nothing recent. It spends nothing. */
    @Nullable
    Usage peek(QuotaClaim claim);

    /** Spends every claim's amount if all fit, and otherwise none. The future never fails. */
    CompletableFuture<List<Usage>> spend(List<QuotaClaim> claims);

    /** Spends nothing. The future never fails: without the shared store, it gives what this instance knows. */
    CompletableFuture<List<Usage>> read(List<QuotaClaim> claims);

    /** Adds to the count of an earlier answer's period, with no test. A negative amount is a refund. */
    void add(QuotaClaim claim, Period period, long amount);

    /** Sets the present period's count to zero, and tells whether it was above that. The future may fail. */
    CompletableFuture<Boolean> reset(QuotaClaim claim);
}
