package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rate limit of one policy, as a generation sees it.
 *
 * @param alone its policy as the only one that refuses
 * @param index its place in the engine's list of rules, which is also its place in the lock order
 */
record Rule(
        Identity identity,
        RateRule options,
        boolean dryRun,
        List<Quota> quotas,
        KeyTable table,
        @Nullable RemoteRule remote,
        PolicyChain alone,
        int index) {

    /** What makes a rule the same rule after a reload. {@code twin} tells duplicates apart by their order. */
    record Identity(
            String policy,
            List<Selector> selectors,
            @Nullable Charge charge,
            int twin) {}

    String policy() {
        return identity.policy();
    }

    /** Live, local, and paid before the request. */
    boolean isPlain() {
        return !dryRun && remote == null && options.charge() == null;
    }

    Rule at(int place) {
        return new Rule(identity, options, dryRun, quotas, table, remote, alone, place);
    }
}
