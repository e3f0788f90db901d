package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a check that runs outside locks: it fills in the worksheet, hands it over, and notes the busy keys. */
final class Clerk {

    private final RuleBook rules;
    private final Check check;
    private final Ticker ticker;
    private final Set<Selector> reveal;
    private final @Nullable RemoteStore store;

    Clerk(RuleBook rules, Ticker ticker, Set<Selector> reveal, @Nullable RemoteStore store) {
        this.rules = rules;
        this.check = new Check(rules);
        this.ticker = ticker;
        this.reveal = reveal;
        this.store = store;
    }

    /** With the store {@code cutOff}, its rules get this instance's share or are left out, as {@code on-failure} says. */
    void fill(Worksheet sheet, List<String> policies, Caller caller, Terms terms, boolean cutOff) {
        for (int i = 0; i < policies.size(); i++) {
            for (Rule rule : rules.of(policies.get(i))) {
                enter(
                        sheet,
                        rule,
                        caller,
                        terms,
                        rule.options().charge() == null ? rule.options().cost() : 0,
                        cutOff);
            }
        }
    }

    private void enter(Worksheet sheet, Rule rule, Caller caller, Terms terms, long amount, boolean cutOff) {
        int sharedBy = 1;
        if (cutOff && rule.remote() != null && store != null) {
            if (store.options().onFailure() != RedisOptions.OnFailure.LOCAL) {
                return;
            }
            sharedBy = store.instances();
        }
        long key = keyFor(rule.options().selectors(), sheet, caller);
        double factor = terms.factorFor(rule.policy());
        boolean dryRun = rule.dryRun() || terms.isSuspended(rule.policy());
        sheet.add(rule, key, sharedBy == 1 ? factor : factor / sharedBy, dryRun, amount, sharedBy);
    }

    /** Rules often select alike, and then the values are read and hashed once. */
    private long keyFor(List<Selector> selectors, Worksheet sheet, Caller caller) {
        if (sheet.size() > 0) {
            Worksheet.Line last = sheet.inPrecedence(sheet.size() - 1);
            if (ruleOf(last).options().selectors().equals(selectors)) {
                return last.key;
            }
        }
        return Keys.fingerprint(selectors, caller);
    }

    Evaluation peek(Worksheet sheet, Terms terms) {
        return sheet.size() == 0
                ? Evaluation.Admitted.UNLIMITED
                : check.run(sheet, Check.Mode.PEEK, terms, Gcra.now(ticker));
    }

    Evaluation spend(Worksheet sheet, Caller caller, Terms terms) {
        if (sheet.size() == 0) {
            return terms.openGate(List.of()) ? Evaluation.Admitted.UNLIMITED : new Evaluation.GateClosed(List.of());
        }
        long nanos = ticker.read();
        Evaluation evaluation = check.run(sheet, Check.Mode.SPEND, terms, Gcra.toTicks(nanos));
        rank(sheet, caller, nanos);
        return evaluation;
    }

    Evaluation spendAlone(Rule rule, Caller caller, Terms terms) {
        long key = Keys.fingerprint(rule.options().selectors(), caller);
        double factor = terms.factorFor(rule.policy());
        long nanos = ticker.read();
        Evaluation evaluation = LoneCheck.run(rule, key, factor, terms, Gcra.toTicks(nanos));
        rank(rule, key, evaluation instanceof Evaluation.Limited, caller, nanos);
        return evaluation;
    }

    /** A shared rule is charged in its mirror at once, and in the store without waiting for the answer. */
    Evaluation.Admitted charge(
            Worksheet sheet, List<String> policies, Caller caller, Terms terms, Receipt receipt, boolean cutOff) {
        for (String policy : policies) {
            for (Rule rule : rules.of(policy)) {
                Charge charge = rule.options().charge();
                if (charge != null && charge.covers(receipt.status())) {
                    OptionalLong reported =
                            charge.costHeader() == null ? OptionalLong.empty() : receipt.amountIn(charge.costHeader());
                    enter(
                            sheet,
                            rule,
                            caller,
                            terms,
                            reported.orElse(rule.options().cost()),
                            cutOff);
                }
            }
        }
        if (sheet.size() == 0) {
            return Evaluation.Admitted.UNLIMITED;
        }
        Evaluation charged = check.run(sheet, Check.Mode.CHARGE, terms, Gcra.now(ticker));
        for (int i = 0; i < sheet.size() && !cutOff; i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            RemoteRule remote = ruleOf(line).remote();
            if (remote != null) {
                remote.adjust(line.key, remote.keyOf(caller), line.amount / line.factor);
            }
        }
        return (Evaluation.Admitted) charged;
    }

    void rank(Worksheet sheet, Caller caller, long nanos) {
        for (int i = 0; i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            rank(ruleOf(line), line.key, line.refuses, caller, nanos);
        }
    }

    private void rank(Rule rule, long key, boolean refused, Caller caller, long nanos) {
        rank(rule.table().busiest, rule, key, caller, nanos);
        if (refused) {
            rank(rule.table().mostRefused, rule, key, caller, nanos);
        }
    }

    private void rank(KeyRanking ranking, Rule rule, long key, Caller caller, long nanos) {
        int weight = ranking.weigh(nanos);
        if (weight > 0 && !ranking.count(key, weight, nanos)) {
            ranking.enter(NamedKey.of(rule, key, caller, reveal), weight, nanos);
        }
    }

    long now() {
        return ticker.read();
    }

    Rule ruleOf(Worksheet.Line line) {
        return rules.at(line.rule);
    }
}
