package io.github.headgate.core.concurrency;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.ScopedStates;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The limiters of one generation's policies. Policies never share one. */
public final class ConcurrencyLimiters {

    private final Map<String, ScopedStates<AdaptiveConcurrencyLimiter>> limiters = new HashMap<>();

    private ConcurrencyLimiters() {}

    /** A policy that {@code previous} also has, with the same scope, keeps its limiters and their permits. */
    public static ConcurrencyLimiters compile(
            List<Policy> policies, Ticker ticker, @Nullable ConcurrencyLimiters previous) {
        ConcurrencyLimiters compiled = new ConcurrencyLimiters();
        for (Policy policy : policies) {
            AdaptiveConcurrencyLimitOptions options = policy.concurrency();
            if (options != null) {
                ScopedStates<AdaptiveConcurrencyLimiter> old =
                        previous == null ? null : previous.limiters.get(policy.name());
                compiled.limiters.put(
                        policy.name(),
                        ScopedStates.continuing(
                                old,
                                options.scope(),
                                () -> new AdaptiveConcurrencyLimiter(options, ticker),
                                limiter -> limiter.reconfigure(options)));
            }
        }
        return compiled;
    }

    /** Null for a policy with no concurrency limit. */
    public @Nullable AdaptiveConcurrencyLimiter limiterFor(String policy, String service) {
        ScopedStates<AdaptiveConcurrencyLimiter> states = limiters.get(policy);
        return states == null ? null : states.of(service);
    }

    public void retainServices(Predicate<String> alive) {
        limiters.values().forEach(states -> states.retainServices(alive));
    }

    /** By service, or under the empty name with {@code scope: policy}. */
    public Map<String, LimiterState> states(String policy) {
        ScopedStates<AdaptiveConcurrencyLimiter> states = limiters.get(policy);
        return states == null ? Map.of() : states.view(AdaptiveConcurrencyLimiter::state);
    }
}
