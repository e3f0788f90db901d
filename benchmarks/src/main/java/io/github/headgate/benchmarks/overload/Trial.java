package io.github.headgate.benchmarks.overload;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** A scenario, who sends its requests, and what stands in front of its upstream. */
record Trial(Scenario scenario, Gate.Factory gate, int gateways, List<Source> sources) {

    Trial(Scenario scenario, Gate.Factory gate) {
        this(scenario, gate, 1, Source.ONE);
    }

    /** One run for each seed from 1. */
    Scores run(int seeds) {
        return new Scores(LongStream.rangeClosed(1, seeds)
                .mapToObj(seed -> new Simulation(this, seed).run())
                .toList());
    }

    record Scores(List<Score> runs) {

        double mean(ToDoubleFunction<Score> figure) {
            return runs.stream().mapToDouble(figure).average().orElseThrow();
        }

        double goodput() {
            return mean(Score::goodput);
        }
    }
}
