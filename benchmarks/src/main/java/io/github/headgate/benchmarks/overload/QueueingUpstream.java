package io.github.headgate.benchmarks.overload;

import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.random.RandomGenerator;

/** Workers behind a first-in, first-out queue. */
final class QueueingUpstream implements Upstream {

    private static final long REFUSAL_NANOS = 1_000_000;

    private final Scenario scenario;
    private final RandomGenerator random;
    private final PriorityQueue<Call> working = new PriorityQueue<>((a, b) -> Long.compare(a.end, b.end));
    private final ArrayDeque<Call> waiting = new ArrayDeque<>();
    private final ArrayDeque<Call> refused = new ArrayDeque<>();
    private Phase phase;

    QueueingUpstream(Scenario scenario, RandomGenerator random) {
        this.scenario = scenario;
        this.random = random;
        this.phase = scenario.phases().get(0);
    }

    @Override
    public void enter(Phase next, long now) {
        phase = next;
        startWork(now);
    }

    @Override
    public void accept(Call call, long now) {
        if (working.size() >= phase.workers() && scenario.queue() >= 0 && waiting.size() >= scenario.queue()) {
            call.end = now + REFUSAL_NANOS;
            refused.add(call);
        } else {
            waiting.add(call);
            startWork(now);
        }
    }

    @Override
    public long nextAnswerAt() {
        return Math.min(endOfFirst(working), endOfFirst(refused));
    }

    @Override
    public Call answer() {
        if (endOfFirst(refused) < endOfFirst(working)) {
            return refused.remove();
        }
        Call call = working.remove();
        startWork(call.end);
        return call;
    }

    private static long endOfFirst(Queue<Call> calls) {
        Call first = calls.peek();
        return first == null ? Long.MAX_VALUE : first.end;
    }

    private void startWork(long now) {
        while (working.size() < phase.workers() && !waiting.isEmpty()) {
            Call call = waiting.remove();
            call.end =
                    now + Math.round(phase.serviceMs() * 1e6 * scenario.shape().draw(random));
            call.success = random.nextDouble() >= scenario.errors();
            working.add(call);
        }
    }
}
