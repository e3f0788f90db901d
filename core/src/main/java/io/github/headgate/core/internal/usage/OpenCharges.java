package io.github.headgate.core.internal.usage;

import java.util.NavigableMap;
import java.util.TreeMap;

/** The periods of the requests that are under way and have yet to be charged, which a crash would leave short. */
public final class OpenCharges {

    private final NavigableMap<Long, Integer> byPeriodEnd = new TreeMap<>();

    public synchronized void change(Period period, int requests) {
        byPeriodEnd.merge(period.end(), requests, (before, more) -> before + more == 0 ? null : before + more);
    }

    /** A moment in the earliest of those periods, if that is before {@code now}. */
    public synchronized long earliest(long now) {
        return byPeriodEnd.isEmpty() ? now : Math.min(now, byPeriodEnd.firstKey() - 1);
    }
}
