package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The time that one count covers, in epoch seconds. It holds its start and not its end. */
public record Period(long start, long end, ZoneId zone) {
    public boolean isEndless() {
        return end >= CalendarUnit.LIFETIME.longestSeconds();
    }

    /** As reports show it; null for a lifetime. */
    public @Nullable String shownEnd() {
        return isEndless() ? null : Instant.ofEpochSecond(end).toString();
    }

    /** The moment of the period that is nearest to this one. */
    public long clamp(long time) {
        return Math.max(start, Math.min(end - 1, time));
    }
}
