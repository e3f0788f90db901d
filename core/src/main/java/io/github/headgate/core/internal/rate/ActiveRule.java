package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RuleIdentity;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.StoredKeys;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.table.NamedWindow;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rate limit of one policy, ready for requests.
 *
 * @param name what its keys start with in the shared store
 * @param table its keys. For a shared rule it is the mirror, which copies what the store last said
 * @param shared null for a local rule
 */
public record ActiveRule(
        RuleIdentity identity,
        String name,
        RateRule options,
        List<NamedWindow> windows,
        KeyTable table,
        @Nullable SharedRule shared) {

    /** A rule that {@code previous} also has keeps its table, and so what its keys have spent. */
    public static List<ActiveRule> compile(
            Policy policy, List<ActiveRule> previous, int maxKeys, Ticker ticker, @Nullable SharedStore store) {
        List<ActiveRule> rules = new ArrayList<>();
        boolean oneWindow = policy.rateLimits().stream()
                        .mapToInt(rule -> rule.windows().size())
                        .sum()
                == 1;
        int windowNumber = 0;
        for (RateRule options : policy.rateLimits()) {
            List<NamedWindow> named = new ArrayList<>();
            for (Window window : options.windows()) {
                windowNumber++;
                named.add(new NamedWindow(
                        policy.name(), oneWindow ? policy.name() : policy.name() + "." + windowNumber, window));
            }
            RuleIdentity identity = RuleIdentity.after(
                    rules.stream().map(ActiveRule::identity).toList(),
                    policy.name(),
                    options.selectors(),
                    options.charge());
            Gcra[] windows = named.stream()
                    .map(window -> new Gcra(window, options.cost()))
                    .toArray(Gcra[]::new);
            int mostKeys = options.selectors().isEmpty() ? 1 : maxKeys;
            ActiveRule old = previous.stream()
                    .filter(rule -> rule.identity.equals(identity))
                    .findFirst()
                    .orElse(null);
            if (old != null) {
                old.update(options, named, windows, mostKeys);
            }
            KeyTable table = old == null ? new KeyTable(windows, mostKeys, ticker) : old.table;
            SharedRule shared = null;
            if (options.store() == Store.REDIS) {
                OutageLedger ledger = old == null || old.shared == null
                        ? new OutageLedger(windows, mostKeys, ticker)
                        : old.shared.ledger;
                shared = new SharedRule(policy.name(), options, table, ledger, Objects.requireNonNull(store), ticker);
            }
            rules.add(
                    new ActiveRule(identity, StoredKeys.nameOf(identity), options, List.copyOf(named), table, shared));
        }
        return List.copyOf(rules);
    }

    /** Brings the tables of a rule that stays to its new cap and quota. */
    private void update(RateRule fresh, List<NamedWindow> named, Gcra[] arithmetic, int maxKeys) {
        tables().forEach(each -> each.limitTo(maxKeys));
        if (!windows.equals(named) || options.cost() != fresh.cost()) {
            tables().forEach(each -> each.adopt(arithmetic));
            if (shared != null && fresh.store() == Store.REDIS) {
                shared.onQuotaChange();
            }
        }
    }

    public List<Selector> selectors() {
        return options.selectors();
    }

    /** All that hold the rule's keys. */
    public List<KeyTable> tables() {
        return shared == null ? List.of(table) : List.of(table, shared.ledger.share(), shared.ledger.unreported());
    }

    public String storedKeyOf(Caller caller) {
        return StoredKeys.keyOf(name, selectors(), caller);
    }

    public NamedKey name(long key, Caller caller, Set<Selector> reveal) {
        return new NamedKey(
                key, KeyHasher.name(selectors(), caller, reveal), shared == null ? null : storedKeyOf(caller));
    }
}
