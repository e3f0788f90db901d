package io.github.headgate.core.internal.shared;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageStore;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that the shared store is to do with one key. Its callbacks run on any thread, and must be quick. */
@SuppressWarnings("SameNameButDifferent") // Each kind has its own Terms and Answer.
public sealed interface Operation {

    /** The group of every operation that can refuse its request. Each dry run has a group of its own, above this. */
    int LIVE = 0;

    /** A call that failed may still have taken effect, unless it was never sent or the store has refused it. */
    void onFailure(boolean mayHaveApplied);

    /** On a key of a rate limit. Amounts are in requests of cost one. */
    non-sealed interface OnBudget extends Operation {

        /**
         * A test that each window will have room for {@code need} within {@code waitNanos}, and what to spend then.
         *
         * @param need zero tests nothing
         * @param amounts one for all windows, or one for each. A negative one is a refund
         * @param lease what to spend besides, if that leaves every window at least half full
         * @param known what this instance knows to be spent in each window, which holds if the store has lost the key.
         *     Empty unless the store {@linkplain SharedStore#mayEvict may evict}
         */
        record Terms(
                String key,
                RateRule rule,
                int group,
                double need,
                long waitNanos,
                List<Double> amounts,
                double lease,
                Pricing pricing,
                List<Double> known) {

            public static Terms untested(
                    String key, RateRule rule, List<Double> amounts, Pricing pricing, List<Double> known) {
                return new Terms(key, rule, LIVE, 0, 0, amounts, 0, pricing, known);
            }
        }

        /**
         * How the key stood.
         *
         * @param spent in each window, before the operation
         * @param taken what it spent, its lease included
         */
        record Answer(List<Double> spent, boolean passes, double taken) {}

        Terms terms();

        void onAnswer(Answer answer);
    }

    /** On what this instance holds for a key: places in flight, or reservations. */
    non-sealed interface OnHold extends Operation {

        /** An instance's amount counts for this long after it was last written, which is how a dead one's comes back. */
        Duration LIFE = Duration.ofSeconds(8);

        /**
         * Lowers the instance's amount by {@code released} and keeps it from {@code least} to {@code most}, which puts a
         * lost call or a restart of the store right. Then adds {@code amount}, if the fleet holds no more than {@code room}.
         */
        record Terms(int group, long released, long least, long most, long room, long amount) {}

        /** How the key stood: {@code held} is by the whole fleet, before the amount was added. */
        record Answer(long held, boolean passes, long taken) {}

        String key();

        /** Asked each time that the operation is sent. */
        Terms terms();

        void onAnswer(Answer answer);
    }

    /** On a count of a quota. It takes effect once at most, and its owner always learns whether it did. */
    non-sealed interface OnUsage extends Operation {

        enum Mode {
            /** Spends nothing for a request that has to wait for its turn. */
            SPEND,
            READ,
            /** With no test, and to the period that is named. */
            ADD
        }

        /**
         * How the count stood.
         *
         * @param from with {@code to}, as for {@link UsageStore.ThresholdListener}
         */
        record Answer(Usage usage, long taken, long from, long to) {}

        Mode mode();

        QuotaTerms terms();

        Period period();

        /** Asked once, as the operation is sent. */
        long amount();

        /** How many anonymous keys the quota may have. */
        int mostAnonymousKeys();

        void onAnswer(Answer answer);

        /** Follows a failure that may have applied, once the store has said what became of it. Null if nothing did. */
        void onLateAnswer(@Nullable Answer answer);
    }
}
