package io.github.headgate.core.internal.usage;

import java.time.LocalDate;
import java.time.ZoneId;

/** The time that one count covers, in epoch seconds. It holds its start and not its end. */
public record Period(long start, long end, ZoneId zone) {
    /** Whether any part of the day, in the period's own zone, lies in it. */
    public boolean holdsPartOf(LocalDate day) {
        return start < day.plusDays(1).atStartOfDay(zone).toEpochSecond()
                && day.atStartOfDay(zone).toEpochSecond() < end;
    }
}
