package io.github.headgate.cli.internal.replay;

import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.policy.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** The time of a replay. It stands still between requests, and runs the timers of those that wait for their turn. */
final class LogClock extends Clock implements Ticker, RequestScheduler {

    /** Every bucket is full again after this. The limiter's instants wrap around, so it must not see longer pauses. */
    private static final long LONGEST_STEP = Duration.ofDays(5 * 366).toNanos();

    private record Timer(long due, long number, FutureTask<?> task) {}

    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::number));
    private long timersSet;
    private long epochNanos;
    private long ticks;

    LogClock(long start) {
        epochNanos = start;
    }

    /** Timers that are due at that very time run first. */
    void advanceTo(long time) {
        while (!timers.isEmpty() && timers.element().due() <= time) {
            runNextTimer();
        }
        moveTo(time);
    }

    void runRemainingTimers() {
        while (!timers.isEmpty()) {
            runNextTimer();
        }
    }

    private void runNextTimer() {
        Timer next = timers.remove();
        moveTo(next.due());
        next.task().run();
    }

    private void moveTo(long time) {
        ticks += Math.min(time - epochNanos, LONGEST_STEP);
        epochNanos = time;
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        FutureTask<?> future = new FutureTask<>(task, true);
        timers.add(new Timer(epochNanos + Math.max(0, delayNanos), timersSet++, future));
        return future;
    }

    @Override
    public long read() {
        return ticks;
    }

    @Override
    public Instant instant() {
        return Instant.EPOCH.plusNanos(epochNanos);
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}
