package io.github.headgate.benchmarks.overload.scenario;

import io.github.headgate.core.internal.policy.Priority;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Requests of one kind. Times are seconds; benchmarks/README.md explains each setting.
 *
 * @param client null if requests come from many
 * @param spread draws a call's work as a multiple of the mean
 */
public record RequestStream(
        String endpoint,
        @Nullable String client,
        Priority priority,
        Arrivals arrivals,
        int batch,
        double within,
        Schedule work,
        ToDoubleFunction<RandomGenerator> spread,
        boolean idle,
        Schedule errors,
        double deadline,
        double timeout,
        boolean scored) {}
