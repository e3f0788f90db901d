package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.remote.OutageLedger;
import io.github.headgate.core.internal.remote.RemoteRule;
import io.github.headgate.core.internal.remote.RuleIdentity;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.Quota;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rate limits of one configuration, by policy. Immutable. */
public final class CompiledRules {

    private final Map<String, List<CompiledRule>> byPolicy = new LinkedHashMap<>();

    /** A rule that {@code previous} also has keeps its table, and so what its keys have spent. */
    public CompiledRules(PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable CompiledRules previous) {
        Map<RuleIdentity, CompiledRule> inherited = new HashMap<>();
        if (previous != null) {
            previous.all().forEach(rule -> inherited.put(rule.identity(), rule));
        }
        for (Policy policy : set.policies()) {
            byPolicy.put(policy.name(), compile(policy, inherited, set.maxKeys(), ticker, store));
        }
    }

    private static List<CompiledRule> compile(
            Policy policy,
            Map<RuleIdentity, CompiledRule> inherited,
            int maxKeys,
            Ticker ticker,
            @Nullable RemoteStore store) {
        List<CompiledRule> rules = new ArrayList<>();
        boolean oneWindow = policy.rateLimits().stream()
                        .mapToInt(rule -> rule.windows().size())
                        .sum()
                == 1;
        int windowNumber = 0;
        for (RateRule options : policy.rateLimits()) {
            List<Quota> quotas = new ArrayList<>();
            for (Window window : options.windows()) {
                windowNumber++;
                quotas.add(new Quota(
                        policy.name(), oneWindow ? policy.name() : policy.name() + "." + windowNumber, window));
            }
            RuleIdentity identity = identify(policy.name(), options, rules);
            Gcra[] windows = quotas.stream()
                    .map(quota -> new Gcra(quota, options.cost()))
                    .toArray(Gcra[]::new);
            int mostKeys = options.selectors().isEmpty() ? 1 : maxKeys;
            CompiledRule old = inherited.get(identity);
            if (old != null) {
                update(old, options, quotas, windows, mostKeys);
            }
            KeyTable table = old == null ? new KeyTable(windows, mostKeys, ticker) : old.table();
            RemoteRule remote = null;
            if (store != null && options.store() == Store.REDIS) {
                RemoteRule before = old == null ? null : old.remote();
                OutageLedger ledger = before == null ? new OutageLedger(windows, mostKeys, ticker) : before.ledger;
                remote = new RemoteRule(identity, options, table, ledger, store, ticker);
            }
            long admissionCost = options.charge() == null ? options.cost() : 0;
            rules.add(new CompiledRule(
                    identity,
                    policy.name(),
                    options,
                    options.selectors(),
                    admissionCost,
                    List.copyOf(quotas),
                    table,
                    remote,
                    options.charge() == null ? null : BodyPrice.of(options.charge())));
        }
        return List.copyOf(rules);
    }

    private static RuleIdentity identify(String policy, RateRule options, List<CompiledRule> earlier) {
        long duplicates = earlier.stream()
                .map(CompiledRule::options)
                .filter(other -> plainSelectors(other).equals(plainSelectors(options))
                        && Objects.equals(other.charge(), options.charge()))
                .count();
        return new RuleIdentity(policy, plainSelectors(options), options.charge(), (int) duplicates);
    }

    /** Switching {@code ignore-case} on or off leaves a rule the same rule, so it forgives nothing. */
    private static List<Selector> plainSelectors(RateRule rule) {
        return rule.selectors().stream().map(ExtendedSelectors::plain).toList();
    }

    /** Brings the tables of a rule that stays to its new cap and quota. */
    private static void update(CompiledRule old, RateRule options, List<Quota> quotas, Gcra[] windows, int maxKeys) {
        for (KeyTable table : old.tables()) {
            table.limitTo(maxKeys);
        }
        if (!old.quotas().equals(quotas) || old.options().cost() != options.cost()) {
            for (KeyTable table : old.tables()) {
                table.adopt(windows);
            }
            RemoteRule remote = old.remote();
            if (remote != null && options.store() == Store.REDIS) {
                remote.onQuotaChange();
            }
        }
    }

    /** A policy's rules as written; none for an unknown name. */
    public List<CompiledRule> of(String policy) {
        return byPolicy.getOrDefault(policy, List.of());
    }

    public Stream<CompiledRule> all() {
        return byPolicy.values().stream().flatMap(List::stream);
    }
}
