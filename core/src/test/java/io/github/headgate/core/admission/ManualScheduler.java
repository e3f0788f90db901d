package io.github.headgate.core.admission;

import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** A scheduler on a {@link ManualTicker}. Any thread may add tasks, and they run when the test says so. */
public final class ManualScheduler implements RequestScheduler {

    /** More tasks than this at one instant are a loop. */
    private static final int MOST_TASKS_AT_ONCE = 100_000;

    private record Task(long due, long number, Runnable action, CompletableFuture<Void> handle)
            implements Comparable<Task> {

        @Override
        public int compareTo(Task other) {
            return due == other.due ? Long.compare(number, other.number) : Long.compare(due, other.due);
        }
    }

    private final ManualTicker ticker;
    private final Consumer<Duration> clock;
    private final long origin;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private long added;
    private boolean shutDown;

    public ManualScheduler(ManualTicker ticker) {
        this(ticker, ticker::advance);
    }

    /** @param clock advances the ticker, and whatever else keeps time */
    public ManualScheduler(ManualTicker ticker, Consumer<Duration> clock) {
        this.ticker = ticker;
        this.clock = clock;
        this.origin = ticker.read();
    }

    @Override
    public synchronized Future<?> schedule(Runnable action, long delayNanos) {
        if (shutDown) {
            throw new RejectedExecutionException("Shut down");
        }
        Task task = new Task(now() + delayNanos, added++, action, new CompletableFuture<>());
        tasks.add(task);
        return task.handle;
    }

    /** Runs the tasks that are due, and those that they add for this instant. */
    public void runDue() {
        for (int ran = 0; ran < MOST_TASKS_AT_ONCE; ran++) {
            if (!runNext()) {
                return;
            }
        }
        throw new AssertionError("The tasks go on adding more");
    }

    /** Runs one task, if any is due. */
    public boolean runNext() {
        Task task;
        synchronized (this) {
            task = nextDue() <= now() ? tasks.remove() : null;
        }
        if (task != null && task.handle.complete(null)) {
            task.action.run();
        }
        return task != null;
    }

    /** Lets the time pass, and runs each task at its own instant. */
    public void advance(Duration time) {
        long end = now() + time.toNanos();
        runDue();
        while (now() < end) {
            clock.accept(Duration.ofNanos(Math.max(0, Math.min(end, nextDue()) - now())));
            runDue();
        }
    }

    /** Refuses further tasks, as an event loop does when it stops. */
    public synchronized void shutDown() {
        shutDown = true;
    }

    /** How many tasks have neither run nor been cancelled. */
    public synchronized long pending() {
        return tasks.stream().filter(task -> !task.handle.isDone()).count();
    }

    private synchronized long nextDue() {
        while (!tasks.isEmpty() && tasks.element().handle.isDone()) {
            tasks.remove();
        }
        return tasks.isEmpty() ? Long.MAX_VALUE : tasks.element().due;
    }

    private long now() {
        return ticker.read() - origin;
    }
}
