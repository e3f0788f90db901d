package io.github.headgate.core.policy;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A named bundle of limits. A null {@code adaptive} or {@code concurrency} is switched off. */
public record Policy(
        String name,
        boolean dryRun,
        Set<String> replaces,
        List<RateRule> rateLimits,
        @Nullable AdaptiveOptions adaptive,
        @Nullable AdaptiveConcurrencyLimitOptions concurrency,
        @Nullable Priority priority,
        Conditions when,
        Conditions unless) {

    public static final int MAX_RULES = 32;

    public Policy {
        replaces = Set.copyOf(replaces);
        rateLimits = List.copyOf(rateLimits);
        Require.that(rateLimits.size() <= MAX_RULES, "a policy has at most 32 rate limits");
    }

    /** A live, unconditional policy of rate limits alone. */
    public static Policy of(String name, RateRule... rateLimits) {
        return new Policy(
                name, false, Set.of(), List.of(rateLimits), null, null, null, Conditions.NONE, Conditions.NONE);
    }

    /** Whether any rule spends after the response. */
    public boolean charges() {
        for (int i = 0; i < rateLimits.size(); i++) {
            if (rateLimits.get(i).charge() != null) {
                return true;
            }
        }
        return false;
    }

    /** Whether any rule keeps its budgets in the store that a fleet shares. */
    public boolean isShared() {
        for (int i = 0; i < rateLimits.size(); i++) {
            if (rateLimits.get(i).store() == Store.REDIS) {
                return true;
            }
        }
        return false;
    }

    public Policy asDryRun() {
        return new Policy(name, true, replaces, rateLimits, adaptive, concurrency, priority, when, unless);
    }

    public Policy with(AdaptiveOptions options) {
        return new Policy(name, dryRun, replaces, rateLimits, options, concurrency, priority, when, unless);
    }

    public Policy with(AdaptiveConcurrencyLimitOptions options) {
        return new Policy(name, dryRun, replaces, rateLimits, adaptive, options, priority, when, unless);
    }
}
