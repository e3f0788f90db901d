package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Divides time into the periods of one quota, for one consumer. Times are epoch seconds.
 *
 * @param anchor months and years start on its day, or on the last day of a month that is too short
 */
public record QuotaCalendar(CalendarUnit unit, ZoneId zone, LocalDate anchor) {
    /** The anchor of plain calendar months and years. */
    public static final LocalDate NEW_YEAR = LocalDate.of(2001, 1, 1);

    private static final long HOUR = 3600;

    public Period periodAt(long time) {
        if (unit == CalendarUnit.LIFETIME) {
            return new Period(0, unit.longestSeconds(), zone);
        }
        Instant instant = Instant.ofEpochSecond(time);
        if (unit == CalendarUnit.HOUR) {
            // By standard time, so that a shift of half an hour makes no short period.
            long start = time
                    - Math.floorMod(
                            time + zone.getRules().getStandardOffset(instant).getTotalSeconds(), HOUR);
            return new Period(start, start + HOUR, zone);
        }
        // The local date is only a first guess, since it repeats where clocks go back across midnight.
        long index = units().between(origin(), LocalDate.ofInstant(instant, zone));
        while (boundary(index) > time) {
            index--;
        }
        while (boundary(index + 1) <= time) {
            index++;
        }
        return new Period(boundary(index), boundary(index + 1), zone);
    }

    /**
     * The period of a key whose last one was {@code last}. A period that has begun ends when it was promised to,
     * whatever happens to the clock, the zone or the anchor. If that is in the middle of one of this calendar's
     * periods, the next runs on to the end of the first whole one. So no change gives a key a short period with a full
     * limit.
     */
    public Period following(@Nullable Period last, long time) {
        if (last != null && time < last.end()) {
            return last;
        }
        Period plain = periodAt(time);
        return last != null && last.end() > plain.start()
                ? new Period(last.end(), periodAt(plain.end()).end(), zone)
                : plain;
    }

    /** Always counted from the origin, so that 28 February does not pull 31 March back to the 28th. */
    private long boundary(long index) {
        return origin().plus(index, units()).atStartOfDay(zone).toEpochSecond();
    }

    /** Weeks count from {@link #NEW_YEAR}, which is a Monday. */
    private LocalDate origin() {
        return unit == CalendarUnit.MONTH || unit == CalendarUnit.YEAR ? anchor : NEW_YEAR;
    }

    private ChronoUnit units() {
        return switch (unit) {
            case HOUR -> ChronoUnit.HOURS;
            case DAY -> ChronoUnit.DAYS;
            case WEEK -> ChronoUnit.WEEKS;
            case MONTH -> ChronoUnit.MONTHS;
            case YEAR -> ChronoUnit.YEARS;
            case LIFETIME -> ChronoUnit.FOREVER;
        };
    }
}
