package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.policy.Ticker;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fixed limit for each phase, switched at the very moment that the phase begins. No real limiter knows as much. */
final class ScheduledGate implements Gate {

    private final List<Phase> phases;
    private final List<Integer> limits;
    private final Ticker ticker;
    private int phase;
    private double phaseEnd;
    private int inFlight;

    private ScheduledGate(List<Phase> phases, List<Integer> limits, Ticker ticker) {
        this.phases = phases;
        this.limits = limits;
        this.ticker = ticker;
        this.phaseEnd = phases.get(0).seconds() * 1e9;
    }

    static Gate.Factory of(List<Integer> limits) {
        return (scenario, ticker) -> new ScheduledGate(scenario.phases(), limits, ticker);
    }

    static Gate.Factory unlimited() {
        return (scenario, ticker) -> of(Collections.nCopies(scenario.phases().size(), Integer.MAX_VALUE))
                .create(scenario, ticker);
    }

    @Override
    public @Nullable Pass admit(Source source) {
        while (ticker.read() > phaseEnd && phase + 1 < phases.size()) {
            phaseEnd += phases.get(++phase).seconds() * 1e9;
        }
        if (inFlight >= limits.get(phase)) {
            return null;
        }
        inFlight++;
        return (success, latencyNanos) -> inFlight--;
    }

    @Override
    public double setting() {
        return limits.get(phase);
    }
}
