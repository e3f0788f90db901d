package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.remote.RemoteRule;
import io.github.headgate.core.internal.remote.RuleIdentity;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.rate.Quota;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rate limit of one policy, ready for requests. It repeats the options that every check reads.
 *
 * @param admissionCost what a request spends when it is admitted; zero for a rule that charges afterwards
 * @param remote null for a local rule
 * @param price null unless the amount of its charge is in the response's body
 */
public record CompiledRule(
        RuleIdentity identity,
        String policy,
        RateRule options,
        List<Selector> selectors,
        long admissionCost,
        List<Quota> quotas,
        KeyTable table,
        @Nullable RemoteRule remote,
        @Nullable BodyPrice price) {

    /** All that hold the rule's keys. */
    public List<KeyTable> tables() {
        return remote == null ? List.of(table) : List.of(table, remote.ledger.share(), remote.ledger.unreported());
    }

    public NamedKey name(long key, Caller caller, Set<Selector> reveal) {
        return new NamedKey(
                key, KeyHasher.name(selectors, caller, reveal), remote == null ? null : remote.keyOf(caller));
    }
}
