package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The compiled rules of one generation, by policy and in lock order. Immutable. */
final class RuleBook {

    private static final Rule[] NO_RULES = {};

    private final Rule[] inLockOrder;
    private final Map<String, Rule[]> byPolicy = new HashMap<>();

    /** Takes over the tables of those rules of {@code previous} that live on. */
    RuleBook(PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable RuleBook previous) {
        Map<Rule.Identity, Rule> inherited = new HashMap<>();
        for (Rule rule : previous == null ? NO_RULES : previous.inLockOrder) {
            inherited.put(rule.identity(), rule);
        }
        List<Rule> rules = new ArrayList<>();
        for (Policy policy : set.policies()) {
            List<Rule> own = compile(policy, inherited, set.maxKeys(), ticker, store);
            byPolicy.put(policy.name(), own.toArray(NO_RULES));
            rules.addAll(own);
        }
        rules.sort(Comparator.comparingLong(rule -> rule.table().lockRank));
        inLockOrder = new Rule[rules.size()];
        for (int index = 0; index < inLockOrder.length; index++) {
            Rule rule = rules.get(index);
            inLockOrder[index] = rule.at(index);
            of(rule.policy())[rule.index()] = inLockOrder[index];
        }
    }

    /** The policy's rules, each with its place in the policy as its index. */
    private static List<Rule> compile(
            Policy policy,
            Map<Rule.Identity, Rule> inherited,
            int maxKeys,
            Ticker ticker,
            @Nullable RemoteStore store) {
        List<Rule> rules = new ArrayList<>();
        boolean oneWindow = policy.rateLimits().stream()
                        .mapToInt(rule -> rule.windows().size())
                        .sum()
                == 1;
        PolicyChain alone = new PolicyChain(policy.name());
        int windowNumber = 0;
        for (RateRule options : policy.rateLimits()) {
            List<Quota> quotas = new ArrayList<>();
            for (Window window : options.windows()) {
                windowNumber++;
                quotas.add(new Quota(
                        policy.name(), oneWindow ? policy.name() : policy.name() + "." + windowNumber, window));
            }
            Rule.Identity identity = identify(policy.name(), options, rules);
            KeyTable table = tableFor(options, quotas, inherited.get(identity), maxKeys, ticker);
            RemoteRule remote = store != null && options.store() == Store.REDIS
                    ? new RemoteRule(identity, options, table, store, ticker)
                    : null;
            rules.add(new Rule(
                    identity, options, policy.dryRun(), List.copyOf(quotas), table, remote, alone, rules.size()));
        }
        return rules;
    }

    private static Rule.Identity identify(String policy, RateRule options, List<Rule> earlier) {
        long twins = earlier.stream()
                .map(Rule::options)
                .filter(other -> other.selectors().equals(options.selectors())
                        && Objects.equals(other.charge(), options.charge()))
                .count();
        return new Rule.Identity(policy, options.selectors(), options.charge(), (int) twins);
    }

    private static KeyTable tableFor(
            RateRule options, List<Quota> quotas, @Nullable Rule old, int maxKeys, Ticker ticker) {
        Gcra[] windows =
                quotas.stream().map(quota -> new Gcra(quota, options.cost())).toArray(Gcra[]::new);
        int mostKeys = options.selectors().isEmpty() ? 1 : maxKeys;
        if (old == null) {
            return new KeyTable(windows, mostKeys, ticker);
        }
        old.table().census.limitTo(mostKeys);
        if (!old.quotas().equals(quotas) || old.options().cost() != options.cost()) {
            old.table().adopt(windows);
        }
        return old.table();
    }

    /** A policy's rules as written; none for an unknown name. The caller must not change the array. */
    Rule[] of(String policy) {
        return byPolicy.getOrDefault(policy, NO_RULES);
    }

    Rule at(int index) {
        return inLockOrder[index];
    }

    List<Rule> all() {
        return Arrays.asList(inLockOrder);
    }
}
