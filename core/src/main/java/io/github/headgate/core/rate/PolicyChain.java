package io.github.headgate.core.rate;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of the policies that refuse a request, built up one by one.
 *
 * <p>Each link remembers the one that last followed it, so a refusal like the one before allocates no list. Threads race
 * for that field harmlessly: all else is final.
 */
final class PolicyChain {

    final List<String> names;
    private final String last;
    private @Nullable PolicyChain next;

    PolicyChain(String policy) {
        this(List.of(policy), policy);
    }

    private PolicyChain(List<String> names, String last) {
        this.names = names;
        this.last = last;
    }

    /** Appends the rule's policy unless it is the last already; the rules of one policy come together. */
    static PolicyChain append(@Nullable PolicyChain chain, Rule rule) {
        return chain == null ? rule.alone() : chain.then(rule.policy());
    }

    static List<String> namesOf(@Nullable PolicyChain chain) {
        return chain == null ? List.of() : chain.names;
    }

    private PolicyChain then(String policy) {
        if (last.equals(policy)) {
            return this;
        }
        PolicyChain longer = next;
        if (longer == null || !longer.last.equals(policy)) {
            longer = new PolicyChain(
                    Stream.concat(names.stream(), Stream.of(policy)).toList(), policy);
            next = longer;
        }
        return longer;
    }
}
