package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.charge.Demand;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Some of a policy's rules, for a request that pays them in stages.
 *
 * @param maxWaitNanos how long the request may wait for its turn under a rule
 * @param demands what it asks of a rule whose price is in the response's body; null for any other
 */
public record StagedRules(
        PolicyRules policy,
        List<CompiledRule> rules,
        ToLongFunction<CompiledRule> maxWaitNanos,
        Function<CompiledRule, @Nullable Demand> demands)
        implements PolicyRules {

    @Override
    public double factor() {
        return policy.factor();
    }

    @Override
    public boolean isDryRun() {
        return policy.isDryRun();
    }

    @Override
    public String service() {
        return policy.service();
    }
}
