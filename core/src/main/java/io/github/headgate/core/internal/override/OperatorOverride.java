package io.github.headgate.core.internal.override;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/**
 * One override. Ending it early replaces it by one that is over already, which is kept for as long as the first would
 * have lasted, so that an instance that has missed the end cannot bring it back.
 *
 * @param version orders the overrides of one {@link Id}: the highest wins on every instance
 * @param endsAt on this instance's ticker, as {@code keptUntil} is
 */
public record OperatorOverride(Id id, Details details, long version, long endsAt, long keptUntil) {

    public enum Kind {
        BAN,
        BOOST,
        PIN,
        DRY_RUN;

        /** The spelling in paths and reports. */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public record Id(Kind kind, Target target) {

        /** Whether it is a ban or a boost. */
        public boolean isForClients() {
            return !(target instanceof Target.PolicyName);
        }
    }

    /**
     * What the operator gave.
     *
     * @param factor 1 for a ban or a dry run
     * @param fleet whether it is for every instance
     */
    public record Details(double factor, String operator, String reason, Instant since, boolean fleet) {

        /** The bans of one list share their texts, which would otherwise take most of their memory. */
        public Details {
            operator = operator.intern();
            reason = reason.intern();
        }
    }

    /** Zero once it is over. */
    public Duration timeLeft(long nanos) {
        return Duration.ofNanos(Math.max(0, endsAt - nanos));
    }

    public boolean isInForce(long nanos) {
        return endsAt - nanos > 0;
    }
}
