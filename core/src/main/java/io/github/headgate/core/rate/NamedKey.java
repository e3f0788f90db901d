package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A key with the names that its table does not keep.
 *
 * @param shown the name that is safe to show
 * @param storedAs its name in the shared store; null in a local rule
 */
record NamedKey(long fingerprint, String shown, @Nullable String storedAs) {

    static NamedKey of(Rule rule, long fingerprint, Caller caller, Set<Selector> reveal) {
        RemoteRule remote = rule.remote();
        return new NamedKey(
                fingerprint,
                Keys.name(rule.options().selectors(), caller, reveal),
                remote == null ? null : remote.keyOf(caller));
    }
}
