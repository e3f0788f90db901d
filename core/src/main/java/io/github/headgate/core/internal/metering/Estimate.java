package io.github.headgate.core.internal.metering;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Demand;
import io.github.headgate.core.internal.charge.KeyHistory;
import io.github.headgate.core.internal.charge.Prompt;

/** What one request is expected to cost in one budget, and what it did cost. */
record Estimate(BodyPrice price, long fixedCost, Prompt prompt, KeyHistory history) {

    /** A few paragraphs. It stands only until the key's first answer. */
    private static final long FIRST_OUTPUT = 500;

    /** Far above any real call, and low enough that no sum of reservations overflows. */
    private static final long MOST = 1_000_000_000_000L;

    /** It is {@code estimated} if the response left some of it unsaid. */
    record Cost(long amount, boolean estimated) {}

    /** Each part is capped at the budget, so that a full one passes any request. */
    Demand demand(long budget, long open) {
        long cap = Math.min(budget, MOST);
        if (!(price instanceof BodyPrice.Tokens tokens)) {
            return new Demand(fixedCost, fixedCost, Math.min(cap, history.usualOr(fixedCost)), open);
        }
        long input = history.inputOf(prompt);
        return new Demand(
                within(tokens.of(input, 0, 0), cap),
                within(tokens.of(input, 0, Math.max(0, prompt.declaredOutput())), cap),
                Math.min(cap, tokens.of(input, 0, output())),
                open);
    }

    private static long within(long amount, long cap) {
        return Math.max(1, Math.min(cap, amount));
    }

    private long output() {
        return prompt.declaredOutput() == Prompt.UNDECLARED ? history.usualOr(FIRST_OUTPUT) : prompt.declaredOutput();
    }

    /** Whether the prompt alone is over the budget, with any tokenizer and even if it is cached. */
    boolean neverFits(long budget) {
        long least = prompt.leastTokens();
        return price instanceof BodyPrice.Tokens tokens
                && Math.min(tokens.of(least, 0, 0), tokens.of(least, least, 0)) > budget;
    }

    Cost cost(BodyReceipt receipt) {
        if (price instanceof BodyPrice.Field field) {
            Double value = receipt.fields().get(field.path());
            if (value != null) {
                return new Cost((long) Math.ceil(value), false);
            }
            return receipt.showsNoWork() ? new Cost(0, false) : new Cost(fixedCost, true);
        }
        // A call with no prompt, such as for the list of models, has no usage to report.
        if (receipt.showsNoWork()
                || (prompt.tokens() == 0 && receipt.input() == BodyReceipt.UNREPORTED && receipt.output() == 0)) {
            return new Cost(0, false);
        }
        long input = receipt.input() == BodyReceipt.UNREPORTED ? history.inputOf(prompt) : receipt.input();
        long output = receipt.output() + receipt.unreportedOutput();
        boolean unknown = receipt.result() == BodyReceipt.Result.UNREADABLE;
        return new Cost(
                ((BodyPrice.Tokens) price)
                        .of(input, receipt.cachedInput(), unknown ? Math.max(output, output()) : output),
                !receipt.reportsAllTokens());
    }
}
