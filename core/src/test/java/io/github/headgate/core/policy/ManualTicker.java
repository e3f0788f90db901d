package io.github.headgate.core.policy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told. It starts near overflow, as {@code System.nanoTime} may. */
public final class ManualTicker implements Ticker {

    private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 5_000_000_000L);

    @Override
    public long read() {
        return nanos.get();
    }

    public void advance(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    /** A wall clock that moves with this ticker, and shows {@code start} now. */
    public Clock clockFrom(Instant start) {
        long origin = read();
        InstantSource source = () -> start.plusNanos(read() - origin);
        return source.withZone(ZoneOffset.UTC);
    }
}
