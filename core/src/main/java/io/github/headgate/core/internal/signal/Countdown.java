package io.github.headgate.core.internal.signal;

import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A time that runs out. Once it has, asking costs no look at the clock. Lock-free. */
public final class Countdown {

    private final Ticker ticker;
    private final long origin;

    /** Nanoseconds after the origin; zero while nothing runs. */
    private final AtomicLong end = new AtomicLong();

    public Countdown(Ticker ticker) {
        this.ticker = ticker;
        this.origin = ticker.read();
    }

    /** Never shortens what is running. */
    public void extendTo(Duration time) {
        end.accumulateAndGet(ticker.read() - origin + time.toNanos(), Math::max);
    }

    /** Replaces what is running; zero ends it. */
    public void restart(Duration time) {
        end.set(time.isZero() ? 0 : ticker.read() - origin + time.toNanos());
    }

    public long nanosLeft() {
        long until = end.get();
        if (until == 0) {
            return 0;
        }
        long left = until - (ticker.read() - origin);
        if (left > 0) {
            return left;
        }
        end.compareAndSet(until, 0);
        return 0;
    }
}
