package io.github.headgate.benchmarks.overload.scenario;

import java.util.List;

/** A number that changes in steps. Times are seconds, and the first step is at 0. */
public record Schedule(List<Step> steps) {

    public record Step(double from, double value) {}

    public static Schedule constant(double value) {
        return new Schedule(List.of(new Step(0, value)));
    }

    public double at(double time) {
        int step = steps.size() - 1;
        while (step > 0 && steps.get(step).from() > time) {
            step--;
        }
        return steps.get(step).value();
    }

    /** Infinite if there is none. */
    public double nextChangeAfter(double time) {
        for (Step step : steps) {
            if (step.from() > time) {
                return step.from();
            }
        }
        return Double.POSITIVE_INFINITY;
    }

    double most() {
        return steps.stream().mapToDouble(Step::value).max().orElseThrow();
    }
}
