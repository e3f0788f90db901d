package io.github.headgate.core.internal.policy;

import java.time.Duration;
import java.util.Locale;

/** A quota's {@code per}. */
public enum CalendarUnit {
    HOUR(Duration.ofHours(1)),
    DAY(Duration.ofHours(27)),
    WEEK(Duration.ofDays(8)),
    MONTH(Duration.ofDays(32)),
    YEAR(Duration.ofDays(367)),
    /** Its one period lasts from 1970 until the year 10000, so that its end has the stores' twelve digits. */
    LIFETIME(Duration.ofDays(2_932_897));

    private final long longestSeconds;

    CalendarUnit(Duration longest) {
        longestSeconds = longest.toSeconds();
    }

    /** No period of this unit is longer, whatever daylight saving does. */
    public long longestSeconds() {
        return longestSeconds;
    }

    /** The spelling in configuration and in both stores. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static CalendarUnit ofLabel(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }
}
