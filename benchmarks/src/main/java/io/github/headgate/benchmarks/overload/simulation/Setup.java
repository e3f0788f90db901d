package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.Scenario;
import java.util.stream.LongStream;

/** A scenario, and the gateways with independent limiters that stand in front of its upstream. */
public record Setup(Scenario scenario, Limiter.Factory limiter, int gateways) {

    public Setup(Scenario scenario, Limiter.Factory limiter) {
        this(scenario, limiter, 1);
    }

    public Score run(long seed) {
        return new Simulation(this, seed).run();
    }

    /** One run for each seed from 1. */
    public ScoresOverSeeds runs(int seeds) {
        return new ScoresOverSeeds(
                LongStream.rangeClosed(1, seeds).mapToObj(this::run).toList());
    }
}
