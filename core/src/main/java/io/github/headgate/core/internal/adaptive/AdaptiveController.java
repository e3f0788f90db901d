package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.signal.ScopedStates;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The factors of the adaptive policies, compiled once for each configuration.
 *
 * <p>{@link #factorFor} and {@link #recordOutcome} take no lock and allocate nothing, once a service has been seen.
 */
public final class AdaptiveController {

    private final Map<String, ScopedStates<Factor>> factors = new HashMap<>();

    private AdaptiveController() {}

    /** A policy that {@code previous} also has, with the same scope, keeps its factors. */
    public static AdaptiveController compile(
            List<Policy> policies, Ticker ticker, @Nullable AdaptiveController previous) {
        AdaptiveController controller = new AdaptiveController();
        long compiledAt = ticker.read();
        for (Policy policy : policies) {
            AdaptiveOptions options = policy.adaptive();
            if (options != null) {
                ScopedStates<Factor> old = previous == null ? null : previous.factors.get(policy.name());
                controller.factors.put(
                        policy.name(),
                        ScopedStates.continuing(
                                old,
                                options.scope(),
                                () -> new Factor(options, ticker, compiledAt),
                                factor -> factor.reconfigure(options)));
            }
        }
        return controller;
    }

    /** 1.0 for a policy that is not adaptive. The service matters only with {@code scope: service}. */
    public double factorFor(String policy, String service) {
        ScopedStates<Factor> states = factors.get(policy);
        return states == null ? 1.0 : states.of(service).value();
    }

    public void recordOutcome(String policy, String service, Outcome outcome, long latencyNanos) {
        ScopedStates<Factor> states = factors.get(policy);
        if (states != null) {
            states.of(service).record(outcome, latencyNanos);
        }
    }

    /** Tells the law that the policy's quota has refused a request, so that the factor is what holds traffic back. */
    public void recordLimited(String policy, String service) {
        ScopedStates<Factor> states = factors.get(policy);
        if (states != null) {
            states.of(service).recordLimited();
        }
    }

    /** Holds the factor at its minimum for the wait, or for {@code max-backoff} if that is shorter. */
    public void backOff(String policy, String service, Duration wait) {
        ScopedStates<Factor> states = factors.get(policy);
        if (states != null) {
            states.of(service).backOff(wait);
        }
    }

    public void retainServices(Predicate<String> alive) {
        factors.values().forEach(states -> states.retainServices(alive));
    }

    /** By service, or under the empty name with {@code scope: policy}; none for a policy that is not adaptive. */
    public Map<String, FactorState> states(String policy) {
        ScopedStates<Factor> states = factors.get(policy);
        return states == null ? Map.of() : states.view(Factor::state);
    }
}
