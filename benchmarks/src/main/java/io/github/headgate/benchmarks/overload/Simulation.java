package io.github.headgate.benchmarks.overload;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One run: Poisson arrivals, spread at random over independent gateways in front of one upstream. */
final class Simulation {

    private final Scenario scenario;
    private final List<Source> sources;
    private final List<Gate> gates = new ArrayList<>();
    private final SplittableRandom random;
    private final Upstream upstream;
    private final ArrayDeque<Call> awaited = new ArrayDeque<>();
    private final long timeout;
    private final Score score;
    private long now;

    Simulation(Trial trial, long seed) {
        scenario = trial.scenario();
        sources = trial.sources();
        random = new SplittableRandom(seed);
        upstream = Upstream.of(scenario, random.split());
        timeout = Math.round(scenario.timeoutMs() * 1e6);
        score = new Score(scenario, sources.size());
        for (int i = 0; i < trial.gateways(); i++) {
            gates.add(trial.gate().create(scenario, () -> now));
        }
    }

    Score run() {
        for (Phase phase : scenario.phases()) {
            upstream.enter(phase, now);
            long end = now + Math.round(phase.seconds() * 1e9);
            for (long arrival = nextArrival(phase); arrival < end; arrival = nextArrival(phase)) {
                advanceTo(arrival, phase);
                arrive();
            }
            advanceTo(end, phase);
        }
        return score;
    }

    private long nextArrival(Phase phase) {
        return now + Math.round(random.nextExponential() * 1e9 / phase.arrivals());
    }

    private void advanceTo(long time, Phase phase) {
        while (true) {
            while (!awaited.isEmpty() && awaited.element().over) {
                awaited.remove();
            }
            long giveUpAt = awaited.isEmpty() ? Long.MAX_VALUE : awaited.element().start + timeout;
            long answerAt = upstream.nextAnswerAt();
            now = Math.min(time, Math.min(giveUpAt, answerAt));
            if (now == answerAt) {
                Call call = upstream.answer();
                finish(call, call.success, phase);
            } else if (now == giveUpAt) {
                finish(awaited.remove(), false, phase);
            } else {
                return;
            }
        }
    }

    private void finish(Call call, boolean success, Phase phase) {
        if (!call.over) {
            call.over = true;
            call.pass.finish(success, now - call.start);
            score.answered(call, success, now, phase);
        }
    }

    private void arrive() {
        int source = pickSource();
        score.arrived(source, now, gates.get(0));
        Gate gate = gates.get(gates.size() == 1 ? 0 : random.nextInt(gates.size()));
        Gate.Pass pass = gate.admit(sources.get(source));
        if (pass != null) {
            Call call = new Call(now, source, pass);
            awaited.add(call);
            upstream.accept(call, now);
        }
    }

    private int pickSource() {
        int source = sources.size() - 1;
        double draw = source == 0 ? 0 : random.nextDouble();
        while (source > 0 && draw >= sources.get(source).share()) {
            draw -= sources.get(source--).share();
        }
        return source;
    }
}
