package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.Schedule;
import io.github.headgate.benchmarks.overload.scenario.UpstreamModel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PriorityQueue;

/** The service behind the gateways. It does the work even for a caller that has given up. */
final class Upstream {

    private static final long REFUSAL_NANOS = 1_000_000;

    interface Job {
        /** Seconds at full speed. */
        double work();

        boolean isIdle();

        /** {@code done} is false if the upstream refused it. */
        void answer(boolean done);
    }

    private record Running(double doneAt, Job job) implements Comparable<Running> {
        @Override
        public int compareTo(Running other) {
            return Double.compare(doneAt, other.doneAt);
        }
    }

    private final UpstreamModel model;
    private final Clock clock;
    private final PriorityQueue<Running> running = new PriorityQueue<>();
    private final Deque<Job> waiting = new ArrayDeque<>();
    private double workers;
    private boolean paused;
    private double speed;
    private long updatedAt;

    /** All running calls go at one speed. This is the work that one would have received, had it run from the start. */
    private double progress;

    Upstream(UpstreamModel model, Clock clock) {
        this.model = model;
        this.clock = clock;
        workers = model.workers().at(0);
        for (Schedule.Step step : model.workers().steps()) {
            clock.at(Clock.nanos(step.from()), () -> change(() -> workers = step.value()));
        }
        if (model.pause() > 0) {
            clock.after(Clock.nanos(model.pauseEvery()), this::pause);
        }
    }

    private void pause() {
        change(() -> paused = true);
        clock.after(Clock.nanos(model.pause()), () -> change(() -> paused = false));
        clock.after(Clock.nanos(model.pauseEvery()), this::pause);
    }

    void accept(Job job) {
        boolean down = clock.seconds() >= model.downFrom() && clock.seconds() < model.downTo();
        if (down || (!job.isIdle() && !hasFreePlace() && waiting.size() >= model.queue())) {
            clock.after(REFUSAL_NANOS, () -> job.answer(false));
        } else if (job.isIdle()) {
            clock.after(Clock.nanos(job.work()), () -> job.answer(true));
        } else {
            change(() -> waiting.add(job));
        }
    }

    /** {@link Long#MAX_VALUE} while nothing runs. */
    long nextAnswerAt() {
        Running first = running.peek();
        return first == null || speed == 0
                ? Long.MAX_VALUE
                : updatedAt + Math.max(0, Math.min(Long.MAX_VALUE / 2, Math.round((first.doneAt - progress) / speed)));
    }

    void answer() {
        Job job = running.element().job;
        change(running::remove);
        job.answer(true);
    }

    private void change(Runnable change) {
        progress += (double) (clock.read() - updatedAt) * speed;
        updatedAt = clock.read();
        change.run();
        while (hasFreePlace() && !waiting.isEmpty()) {
            Job job = waiting.remove();
            running.add(new Running(progress + job.work() * 1e9, job));
        }
        speed = paused ? 0 : model.speed(running.size(), workers);
    }

    private boolean hasFreePlace() {
        return running.size() < (model.threads() > 0 ? model.threads() : workers);
    }
}
