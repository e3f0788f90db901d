package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * All that an engine is compiled from.
 *
 * @param maxKeys the most keys that each rule holds
 * @param reveal selectors whose values may be shown as they are
 */
public record PolicySet(
        List<Policy> policies, Attachments attachments, int maxKeys, Set<Selector> reveal, Prices prices) {

    public static final int DEFAULT_MAX_KEYS = 1_000_000;
    public static final int LARGEST_MAX_KEYS = 100_000_000;

    public PolicySet {
        policies = List.copyOf(policies);
        reveal = Set.copyOf(reveal);
        Require.that(maxKeys >= 1 && maxKeys <= LARGEST_MAX_KEYS, "max-keys must be from 1 to 100,000,000");
        Require.that(
                policies.stream().map(Policy::name).distinct().count() == policies.size(), "policy names must differ");
    }

    /** The given policies, all attached globally. */
    public static PolicySet of(Policy... policies) {
        String[] names = Stream.of(policies).map(Policy::name).toArray(String[]::new);
        return new PolicySet(List.of(policies), Attachments.global(names), DEFAULT_MAX_KEYS, Set.of(), Prices.NONE);
    }

    public PolicySet withMaxKeys(int most) {
        return new PolicySet(policies, attachments, most, reveal, prices);
    }

    public PolicySet withEach(UnaryOperator<Policy> change) {
        return new PolicySet(policies.stream().map(change).toList(), attachments, maxKeys, reveal, prices);
    }
}
