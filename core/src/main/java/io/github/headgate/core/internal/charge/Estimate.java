package io.github.headgate.core.internal.charge;

import io.github.headgate.core.internal.policy.BodyPrice;

/** What one request is expected to cost in one budget, and what it did cost. */
public record Estimate(BodyPrice price, long fixedCost, Prompt prompt, KeyHistory history) {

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
        if (!(price instanceof BodyPrice.Tokens tokens)) {
            return new Demand(fixedCost, fixedCost, Math.min(cap, history.usualOr(fixedCost)));
        }
        long input = history.inputOf(prompt);
        return new Demand(
                within(tokens.of(input, 0, 0), cap),
                within(tokens.of(input, 0, Math.max(0, prompt.declaredOutput())), cap),
                Math.min(cap, tokens.of(input, 0, output())));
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
        return price instanceof BodyPrice.Tokens tokens
                && Math.min(tokens.of(least, 0, 0), tokens.of(least, least, 0)) > budget;
    }

    public Cost cost(BodyReceipt receipt) {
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
