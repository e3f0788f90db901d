package io.github.headgate.core.internal.metering;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Demand;
import io.github.headgate.core.internal.charge.KeyHistories;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.hold.SharedHolds;
import io.github.headgate.core.internal.override.Boost;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.PolicyRules;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.remote.StoredKeys;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.waiting.TurnQueues;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One request's reservations in the rate limits and quotas whose price is in the response's body. One thread at a time uses it.
 *
 * <p>A rate limit spends the estimate and is corrected afterwards, so that it refills during a long stream. A quota is charged
 * only what was really used, so that no estimate reaches the report, the events or the file. In both, the estimate is also held
 * in the {@link HoldTable}, from which the key's other requests learn how much is open.
 */
public final class Metering {

    private static final class Line {
        final String policy;
        final String key;
        final Charge charge;
        final Estimate estimate;
        final long budget;
        final boolean refuses;
        final Store store;
        final BiConsumer<RateCheck, Long> pay;

        volatile long open;

        Line(
                String policy,
                String key,
                Charge charge,
                Estimate estimate,
                long budget,
                boolean refuses,
                Store store,
                BiConsumer<RateCheck, Long> pay) {
            this.policy = policy;
            this.key = key;
            this.charge = charge;
            this.estimate = estimate;
            this.budget = budget;
            this.refuses = refuses;
            this.store = store;
            this.pay = pay;
        }

        Demand demand() {
            return estimate.demand(budget, open);
        }
    }

    private final Caller caller;
    private final Prompt prompt;
    private final KeyHistories histories;

    /** By rule, or by line of the quotas. */
    private final Map<Object, Line> lines = new LinkedHashMap<>();

    private boolean held;

    public Metering(Caller caller, Prompt prompt, KeyHistories histories) {
        this.caller = caller;
        this.prompt = prompt;
        this.histories = histories;
    }

    public void add(CompiledRule rule, BodyPrice price, PolicyRules policy, RateChecker rates, TurnQueues waiting) {
        RateRule options = rule.options();
        String key = StoredKeys.keyOf("rate:" + StoredKeys.nameOf(rule.identity()), rule.selectors(), caller);
        long burst = options.windows().stream().mapToLong(Window::burst).min().orElseThrow();
        long budget = Math.max(options.cost(), Gcra.scaled(burst, Boost.scaleFor(caller, rule.selectors())));
        lines.put(
                rule,
                new Line(
                        rule.policy(),
                        key,
                        Objects.requireNonNull(options.charge()),
                        new Estimate(price, options.cost(), prompt, histories.of(key)),
                        budget,
                        !policy.isDryRun(),
                        options.store(),
                        (passed, cost) -> rates.settle(passed, policy, rule, caller, cost, waiting)));
    }

    public void add(QuotaLine line, BodyPrice price, QuotaCheck quotas) {
        QuotaOptions options = line.options();
        String key = StoredKeys.keyOf("quota:" + options.name(), options.selectors(), caller);
        lines.put(
                line,
                new Line(
                        line.policy(),
                        key,
                        Objects.requireNonNull(options.charge()),
                        new Estimate(price, line.cost(), prompt, histories.of(key)),
                        line.limit(),
                        line.ceiling() != QuotaClaim.UNENFORCED,
                        options.store(),
                        (passed, cost) -> quotas.charge(line, cost)));
    }

    public boolean isEmpty() {
        return lines.isEmpty();
    }

    /** The paths of the {@code cost-field}s to look for. */
    public Set<String> costFields() {
        return lines.values().stream()
                .map(line -> line.estimate.price())
                .filter(BodyPrice.Field.class::isInstance)
                .map(price -> ((BodyPrice.Field) price).path())
                .collect(Collectors.toSet());
    }

    /** The policies with a budget that the prompt alone is over, and the smallest such budget of each. */
    public Map<String, Long> outgrownBudgets(boolean refusing) {
        return lines.values().stream()
                .filter(line -> line.refuses == refusing && line.estimate.neverFits(line.budget))
                .collect(Collectors.toMap(line -> line.policy, line -> line.budget, Math::min, LinkedHashMap::new));
    }

    /** Holds each estimate, and completes once {@link #demandOf} knows what else is open. {@code keeper} must release the holds.
     * A second call holds no more, and only looks again. */
    public CompletableFuture<?> hold(HoldTable table, @Nullable SharedHolds shared, Consumer<Hold> keeper) {
        List<CompletableFuture<?>> answers = new ArrayList<>();
        for (Line line : lines.values()) {
            long own = line.demand().amount();
            Hold hold = table.ask(
                    line.key, held ? 0 : own, HoldTable.UNLIMITED, false, line.store == Store.REDIS ? shared : null);
            long heldAlready = held ? own : 0;
            keeper.accept(hold);
            answers.add(hold.answer().thenRun(() -> line.open = Math.max(0, hold.heldBefore() - heldAlready)));
        }
        held = true;
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new));
    }

    /** Null unless the rule or the quota's line was added. */
    public @Nullable Demand demandOf(Object ruleOrLine) {
        Line line = lines.get(ruleOrLine);
        return line == null ? null : line.demand();
    }

    /** Charges what the request cost, and gives the policies that had to estimate it. */
    public Set<String> settle(RateCheck passed, BodyReceipt receipt) {
        Set<String> estimated = new HashSet<>();
        for (Line line : lines.values()) {
            Estimate.Cost cost =
                    line.charge.covers(receipt.status()) ? line.estimate.cost(receipt) : new Estimate.Cost(0, false);
            line.pay.accept(passed, cost.amount());
            if (cost.estimated()) {
                estimated.add(line.policy);
            } else if (cost.amount() > 0 && line.estimate.price() instanceof BodyPrice.Field) {
                histories.record(line.key, 0, 0, cost.amount());
            } else if (cost.amount() > 0 && prompt.leastTokens() > 0) {
                histories.record(line.key, prompt.tokens(), receipt.input(), receipt.output());
            }
        }
        return estimated;
    }
}
