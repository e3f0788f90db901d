package io.github.headgate.internal.fleet;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One override as {@code overrides.lua} stores it. The payload is {@code VERSION KIND FIELD TARGET FACTOR SINCE OPERATOR REASON}.
 *
 * @param keptUntil in milliseconds on the store's clock
 */
record LogEntry(long number, long keptUntil, OperatorOverride override) {

    /** The script's three arguments for a new entry. */
    static List<String> argumentsFor(OperatorOverride override, long nanos) {
        OperatorOverride.Details details = override.details();
        return List.of(
                Long.toString(override.timeLeft(nanos).toMillis()),
                Long.toString(TimeUnit.NANOSECONDS.toMillis(override.keptUntil() - nanos)),
                Words.join(
                        override.version(),
                        override.id().kind(),
                        Targets.fieldOf(override.id().target()),
                        Targets.textOf(override.id().target()),
                        details.factor(),
                        details.since().toEpochMilli(),
                        details.operator(),
                        details.reason()));
    }

    /** {@code millis} is the store's time when the ticker read {@code nanos}. Null for what no release of this age can have written. */
    static @Nullable LogEntry parse(String member, long millis, long nanos, boolean fleet) {
        try {
            List<String> words = Words.split(member);
            OperatorOverride.Kind kind = OperatorOverride.Kind.valueOf(words.get(4));
            Target target = Targets.parse(words.get(5), words.get(6));
            double factor = Double.parseDouble(words.get(7));
            boolean forPolicy = kind == OperatorOverride.Kind.PIN || kind == OperatorOverride.Kind.DRY_RUN;
            if (target == null
                    || forPolicy != (target instanceof Target.PolicyName)
                    || !(factor > 0 && Double.isFinite(factor))) {
                return null;
            }
            long keptUntil = Long.parseLong(words.get(2));
            return new LogEntry(
                    Long.parseLong(words.get(0)),
                    keptUntil,
                    new OperatorOverride(
                            new OperatorOverride.Id(kind, target),
                            new OperatorOverride.Details(
                                    factor,
                                    words.get(9),
                                    words.get(10),
                                    Instant.ofEpochMilli(Long.parseLong(words.get(8))),
                                    fleet),
                            Long.parseLong(words.get(3)),
                            nanos + TimeUnit.MILLISECONDS.toNanos(Long.parseLong(words.get(1)) - millis),
                            nanos + TimeUnit.MILLISECONDS.toNanos(keptUntil - millis)));
        } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            return null;
        }
    }
}
