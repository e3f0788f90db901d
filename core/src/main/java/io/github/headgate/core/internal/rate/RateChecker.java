package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.override.Boost;
import io.github.headgate.core.internal.quota.Charges;
import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.remote.RemoteRule;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.LatestRequest;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.internal.waiting.TurnQueues;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.core.rate.RemoteStore;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs each request's {@link RateCheck} for one configuration. It does all that needs no lock: reading and hashing the
 * keys beforehand, and noting the busy ones afterwards. Safe for any number of threads.
 *
 * <p>Policies are given most specific first, and each once.
 */
public final class RateChecker {

    private final CompiledRules rules;
    private final Ticker ticker;
    private final Set<Selector> reveal;
    private final @Nullable RemoteStore store;

    public RateChecker(CompiledRules rules, Ticker ticker, Set<Selector> reveal, @Nullable RemoteStore store) {
        this.rules = rules;
        this.ticker = ticker;
        this.reveal = reveal;
        this.store = store;
        KeyHasher.initialize();
    }

    public CompiledRules rules() {
        return rules;
    }

    /** Spends from every live budget and takes the permits, or does neither. It never asks the shared store. */
    public RateCheck spend(List<? extends PolicyRules> policies, Caller caller, PermitStep permits) {
        return spend(prepare(policies, caller, true), caller, permits);
    }

    /** {@link #spend} for rules in the shared store. A request that the store refuses may have taken its permits. */
    public CompletableFuture<RateCheck> spendShared(
            List<? extends PolicyRules> policies, Caller caller, PermitStep permits) {
        return new SharedRateCheck(this, Objects.requireNonNull(store), policies, caller, permits).run(true);
    }

    /** What a check would find, as far as this instance knows. It spends nothing. */
    public RateCheck peek(List<? extends PolicyRules> policies, Caller caller) {
        RateCheck check = prepare(policies, caller, isStoreUnreachable());
        check.peek(now());
        return check;
    }

    /** Spends in the rules whose {@code charge} covers the response. The shared store is told, but not waited for. */
    public RateCheck charge(List<? extends PolicyRules> policies, Caller caller, Receipt receipt) {
        boolean withoutStore = isStoreUnreachable();
        RateCheck check = new RateCheck();
        for (PolicyRules policy : policies) {
            for (CompiledRule rule : policy.rules()) {
                Charge charge = rule.options().charge();
                if (charge != null && rule.price() == null && charge.covers(receipt.status())) {
                    long amount = Charges.amountOf(charge, rule.options().cost(), receipt);
                    add(check, policy, rule, caller, amount, null, withoutStore);
                }
            }
        }
        return charge(check, caller, withoutStore);
    }

    /** Replaces what a check that passed has reserved in a rule by what the request really cost. */
    public void settle(
            RateCheck passed, PolicyRules policy, CompiledRule rule, Caller caller, long cost, TurnQueues waiting) {
        long reserved = 0;
        for (RateCheck.Line line : passed.lines) {
            if (line.rule.equals(rule) && passed.pays(line)) {
                reserved = line.amount;
                if (cost < reserved) {
                    refund(line, reserved - cost, caller);
                    waiting.moveUp(Booking.queueOf(line), line.isInLedger() ? 0 : (reserved - cost) / line.factor);
                }
            }
        }
        if (cost > reserved && !passed.overDryLimits().contains(rule.policy())) {
            boolean withoutStore = isStoreUnreachable();
            RateCheck more = new RateCheck();
            add(more, policy, rule, caller, cost - reserved, null, withoutStore);
            charge(more, caller, withoutStore);
        }
    }

    private RateCheck charge(RateCheck check, Caller caller, boolean withoutStore) {
        check.charge(now());
        noteUnreported(check);
        for (RateCheck.Line line : check.lines) {
            RemoteRule remote = line.rule.remote();
            if (remote != null && !withoutStore) {
                remote.adjust(line.key, remote.keyOf(caller), line.amount / line.factor, line.pricing);
            }
        }
        return check;
    }

    /** Gives back what a check that passed has spent, for a request that is shed after all. */
    public void refund(RateCheck passed, Caller caller) {
        for (RateCheck.Line line : passed.lines) {
            if (passed.pays(line)) {
                refund(line, line.amount, caller);
            }
        }
    }

    void refund(RateCheck.Line line, long amount, Caller caller) {
        RemoteRule remote = line.rule.remote();
        if (remote != null && line.spentInStore != null) {
            remote.adjust(line.key, remote.keyOf(caller), -amount / line.factor, line.pricing.withBoostUnknown());
        } else {
            line.table.refund(line.key, amount, line.factor, line.pricing);
        }
        if (remote != null && line.isInLedger()) {
            remote.ledger.unreported().refund(line.key, amount, plainFactorOf(line), Pricing.PLAIN);
        }
    }

    RateCheck prepare(List<? extends PolicyRules> policies, Caller caller, boolean withoutStore) {
        RateCheck check = new RateCheck();
        for (int i = 0; i < policies.size(); i++) {
            List<CompiledRule> own = policies.get(i).rules();
            for (int j = 0; j < own.size(); j++) {
                CompiledRule rule = own.get(j);
                StagedLine staged = policies.get(i) instanceof StagedRules part
                        ? new StagedLine(
                                part.maxWaitNanos().applyAsLong(rule),
                                part.demands().apply(rule))
                        : null;
                long amount = staged == null || staged.demand == null ? rule.admissionCost() : staged.demand.amount();
                add(check, policies.get(i), rule, caller, amount, staged, withoutStore);
            }
        }
        return check;
    }

    /** Without the store, a shared rule gets this instance's share or is left out, as {@code on-failure} says. */
    private void add(
            RateCheck check,
            PolicyRules policy,
            CompiledRule rule,
            Caller caller,
            long amount,
            @Nullable StagedLine staged,
            boolean withoutStore) {
        boolean special = (caller instanceof ConsumerSettings.Source settings && settings.consumerSettings() != null)
                || (caller instanceof Boost.Source source && source.boost() != null);
        double scale = special ? Boost.scaleFor(caller, rule.selectors()) : 1;
        double boost = special ? Boost.ofKeyOwner(caller, rule.selectors()) : 1;
        RemoteRule remote = rule.remote();
        if (!withoutStore || remote == null || store == null) {
            check.add(new RateCheck.Line(
                    rule, rule.table(), keyFor(rule, check, caller), policy, amount, 1, scale, boost, staged));
        } else if (store.options().onFailure() == RedisOptions.OnFailure.LOCAL) {
            long key = keyFor(rule, check, caller);
            int sharedBy = store.instances();
            check.add(new RateCheck.Line(rule, rule.table(), key, policy, amount, sharedBy, scale, boost, staged));
            StagedLine twin = staged == null ? null : new StagedLine(staged.maxWaitNanos, staged.demand);
            check.add(
                    new RateCheck.Line(rule, remote.ledger.share(), key, policy, amount, sharedBy, scale, boost, twin));
        }
    }

    /** Keeps what was spent without the store, which is told at the key's first request after the outage. */
    private static void noteUnreported(RateCheck check) {
        if (!check.usesLedger() || check.result() != RateCheck.Result.PASSED) {
            return;
        }
        for (RateCheck.Line line : check.lines) {
            RemoteRule remote = line.rule.remote();
            if (remote != null && line.isInLedger() && check.pays(line)) {
                remote.ledger.unreported().charge(line.key, line.amount, plainFactorOf(line));
            }
        }
    }

    /** By the time the store is told, the policy's factor may be back, so it is told of no surcharge. */
    private static double plainFactorOf(RateCheck.Line line) {
        return line.factor * line.sharedBy / line.pricing.reduction;
    }

    /** Rules often have the same selectors, and then the values are read and hashed once. */
    private static long keyFor(CompiledRule rule, RateCheck check, Caller caller) {
        RateCheck.Line last = check.lines.isEmpty() ? null : check.lines.get(check.lines.size() - 1);
        return last != null && last.rule.selectors().equals(rule.selectors())
                ? last.key
                : KeyHasher.fingerprint(rule.selectors(), caller);
    }

    RateCheck spend(RateCheck check, Caller caller, PermitStep permits) {
        long nanos = now();
        check.spend(permits, nanos);
        noteUnreported(check);
        noteKeys(check, caller, nanos);
        return check;
    }

    /** For a request that a {@link #peek} has refused. */
    public void noteKeys(RateCheck check, Caller caller) {
        noteKeys(check, caller, now());
    }

    /** Feeds the lists of busiest and most refused keys that operators see. */
    void noteKeys(RateCheck check, Caller caller, long nanos) {
        for (int i = 0; i < check.lines.size(); i++) {
            RateCheck.Line line = check.lines.get(i);
            note(line.table.busiest, line, caller, nanos);
            if (line.refuses) {
                note(line.dryRun ? line.table.wouldRefuse : line.table.mostRefused, line, caller, nanos);
            }
        }
    }

    private void note(TopKeys top, RateCheck.Line line, Caller caller, long nanos) {
        int weight = top.weigh(nanos);
        if (weight > 0 && !(caller instanceof TopKeys.Unranked)) {
            top.note(line.key, weight, nanos, () -> line.rule.name(line.key, caller, reveal));
            top.setLatest(line.key, new LatestRequest(line.service, line.scale));
        }
    }

    long now() {
        return ticker.read();
    }

    private boolean isStoreUnreachable() {
        return store != null && !store.isReachable();
    }
}
