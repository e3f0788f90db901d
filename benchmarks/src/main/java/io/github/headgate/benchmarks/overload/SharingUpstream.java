package io.github.headgate.benchmarks.overload;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.random.RandomGenerator;

/** Starts every request at once and divides its workers evenly among them, as a server short of processors does. */
final class SharingUpstream implements Upstream {

    private record Job(double doneAt, Call call) {}

    private final Scenario scenario;
    private final RandomGenerator random;
    private final PriorityQueue<Job> jobs = new PriorityQueue<>(Comparator.comparingDouble(Job::doneAt));
    private Phase phase;
    private long updatedAt;

    /** The work that a job would have received, had it been here from the start. */
    private double progress;

    SharingUpstream(Scenario scenario, RandomGenerator random) {
        this.scenario = scenario;
        this.random = random;
        this.phase = scenario.phases().get(0);
    }

    @Override
    public void enter(Phase next, long now) {
        advanceTo(now);
        phase = next;
    }

    @Override
    public void accept(Call call, long now) {
        advanceTo(now);
        call.success = random.nextDouble() >= scenario.errors();
        jobs.add(new Job(progress + phase.serviceMs() * 1e6 * scenario.shape().draw(random), call));
    }

    @Override
    public long nextAnswerAt() {
        Job first = jobs.peek();
        return first == null
                ? Long.MAX_VALUE
                : updatedAt + Math.max(0, Math.round((first.doneAt - progress) / speed()));
    }

    @Override
    public Call answer() {
        advanceTo(nextAnswerAt());
        return jobs.remove().call;
    }

    private void advanceTo(long now) {
        progress += (double) (now - updatedAt) * speed();
        updatedAt = now;
    }

    private double speed() {
        return (double) phase.workers() / Math.max(phase.workers(), jobs.size());
    }
}
