package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.internal.admission.RateLimitEngine;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Core's part of start-up and of a reload. */
@State(Scope.Benchmark)
public class CompileBenchmark {

    @Param({"1000", "10000"})
    public int configured;

    @Benchmark
    public RateLimitEngine compile() {
        return PolicyPerConsumer.compile(configured);
    }
}
