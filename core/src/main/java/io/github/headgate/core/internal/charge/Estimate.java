package io.github.headgate.core.internal.charge;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.core.internal.policy.Unit;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What one request is expected to cost in one budget, and what it did cost.
 *
 * @param model the request's; null if it names none, or if the price is the same for all
 */
public record Estimate(
        BodyPrice price, Prices prices, @Nullable String model, long fixedCost, Prompt prompt, KeyHistory history) {
    /** A few paragraphs. It stands only until the key's first answer. */
    private static final long FIRST_OUTPUT = 500;

    /** Far above any real call, and low enough that no sum of reservations overflows. */
    private static final long MOST = 1_000_000_000_000L;

    /** It is {@code estimated} if the response left some of it unsaid. */
    public record Cost(long amount, boolean estimated) {}

    /**
     * What a request asks of the budget.
     *
     * @param input the part of {@code need} that is for the prompt
     * @param need the room that it must find. It leaves out a guess at the output, so that nobody is refused for a
     *     guess
     * @param amount what it reserves if it passes
     */
    public record Demand(long input, long need, long amount) {}

    /** Each part is capped at the budget, so that a full one passes any request. */
    public Demand demand(long budget) {
        long cap = Math.min(budget, MOST);
        if (price instanceof BodyPrice.Field) {
            return new Demand(fixedCost, fixedCost, Math.min(cap, history.usualOr(fixedCost)));
        }
        long input = history.inputOf(prompt);
        long amount = Math.min(cap, priced(TokenCounts.of(input, output()), model));
        return lacksModel()
                ? new Demand(1, 1, amount)
                : new Demand(
                        within(priced(TokenCounts.of(input, 0), model), cap),
                        within(priced(TokenCounts.of(input, Math.max(0, prompt.declaredOutput())), model), cap),
                        amount);
    }

    /** Then its price is a guess, and only its response can tell whether it has used a model at all. */
    private boolean lacksModel() {
        return price instanceof BodyPrice.Money && model == null;
    }

    private long priced(TokenCounts tokens, @Nullable String by) {
        return price instanceof BodyPrice.Tokens weights
                ? Unit.COUNT.roundedUp(weights.costOf(tokens))
                : Unit.MONEY.roundedUp(prices.of(by).costOf(tokens));
    }

    private static long within(long amount, long cap) {
        return Math.max(1, Math.min(cap, amount));
    }

    private long output() {
        return prompt.declaredOutput() == Prompt.UNDECLARED ? history.usualOr(FIRST_OUTPUT) : prompt.declaredOutput();
    }

    /** Whether the prompt alone is over the budget, with any tokenizer and even if it is cached. */
    public boolean neverFits(long budget) {
        long least = prompt.leastTokens();
        return !(price instanceof BodyPrice.Field)
                && !lacksModel()
                && priced(TokenCounts.of(least, 0), model) > budget
                && priced(new TokenCounts(least, least, 0, 0, 0), model) > budget;
    }

    public Cost cost(BodyReceipt receipt) {
        if (price instanceof BodyPrice.Field field) {
            Double value = receipt.fields().get(field.path());
            if (value != null) {
                return new Cost(
                        (field.currency() == null ? Unit.COUNT : Unit.MONEY).roundedUp(BigDecimal.valueOf(value)),
                        false);
            }
            return receipt.showsNoWork() ? new Cost(0, false) : new Cost(fixedCost, true);
        }
        // A call that uses no model, such as for the list of them, has no usage to report.
        boolean usesNoModel = prompt.tokens() == 0 || (lacksModel() && receipt.model() == null);
        if (receipt.showsNoWork() || (usesNoModel && receipt.reportsNoTokens())) {
            return new Cost(0, false);
        }
        long input = receipt.input() == BodyReceipt.UNREPORTED ? history.inputOf(prompt) : receipt.input();
        long output = receipt.output() + receipt.unreportedOutput();
        boolean unknown = receipt.result() == BodyReceipt.Result.UNREADABLE;
        return new Cost(
                priced(
                        receipt.tokens().with(input, unknown ? Math.max(output, output()) : output),
                        model == null ? receipt.model() : model),
                !receipt.reportsAllTokens());
    }
}
