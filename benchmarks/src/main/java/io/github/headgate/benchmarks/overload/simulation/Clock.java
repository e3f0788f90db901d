package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.core.policy.Ticker;
import java.util.PriorityQueue;

/** Virtual time in nanoseconds, and the things that are to happen. Those due at the same time keep their order. */
final class Clock implements Ticker {

    private record Event(long at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long now;
    private long scheduled;

    static long nanos(double seconds) {
        return Math.round(seconds * 1e9);
    }

    @Override
    public long read() {
        return now;
    }

    double seconds() {
        return (double) now / 1e9;
    }

    void at(long time, Runnable action) {
        events.add(new Event(time, scheduled++, action));
    }

    void after(long nanos, Runnable action) {
        at(now + nanos, action);
    }

    /** Runs the next event, or the upstream's next answer if that comes first. False if there is neither. */
    boolean step(Upstream upstream) {
        Event next = events.peek();
        long answerAt = upstream.nextAnswerAt();
        if (next != null && next.at < answerAt) {
            now = next.at;
            events.remove().action.run();
        } else if (answerAt != Long.MAX_VALUE) {
            now = answerAt;
            upstream.answer();
        } else {
            return false;
        }
        return true;
    }
}
