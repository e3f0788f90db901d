package io.github.headgate.core.internal.policy;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A {@code charge} whose amount is in the response's body. */
public sealed interface BodyPrice {

    /** Null unless the amount is money. */
    default @Nullable String currency() {
        return null;
    }

    /** Whether the upstream is taken for a model API. A plain {@code cost-field} may be any API's. */
    default boolean isOfModels() {
        return true;
    }

    /**
     * What one token of each kind costs: the weights of {@code charge.tokens}, or a model's prices.
     *
     * @param forLongPrompts takes the place of these prices for an input of over {@code longestPrompt} tokens
     */
    record Tokens(
            BigDecimal input,
            BigDecimal cachedInput,
            BigDecimal cacheWrite,
            BigDecimal output,
            BigDecimal reasoning,
            long longestPrompt,
            @Nullable Tokens forLongPrompts)
            implements BodyPrice {
        public static final Tokens TOTAL = weights(1, 1, 1, 1);

        public static Tokens weights(double input, double cachedInput, double cacheWrite, double output) {
            return of(
                    BigDecimal.valueOf(input),
                    BigDecimal.valueOf(cachedInput),
                    BigDecimal.valueOf(cacheWrite),
                    BigDecimal.valueOf(output));
        }

        public static Tokens of(BigDecimal input, BigDecimal cachedInput, BigDecimal cacheWrite, BigDecimal output) {
            return new Tokens(input, cachedInput, cacheWrite, output, output, Long.MAX_VALUE, null);
        }

        /** Exact. */
        public BigDecimal costOf(TokenCounts tokens) {
            if (forLongPrompts != null && tokens.input() > longestPrompt) {
                return forLongPrompts.costOf(tokens);
            }
            return times(input, tokens.input() - tokens.cachedInput() - tokens.cacheWrite())
                    .add(times(cachedInput, tokens.cachedInput()))
                    .add(times(cacheWrite, tokens.cacheWrite()))
                    .add(times(output, tokens.output() - tokens.reasoning()))
                    .add(times(reasoning, tokens.reasoning()));
        }

        private static BigDecimal times(BigDecimal price, long tokens) {
            return price.multiply(BigDecimal.valueOf(tokens));
        }
    }

    /** {@code charge.money}: the tokens, at the {@link Prices} of the request's model. */
    record Money(String currency) implements BodyPrice {}

    /** {@code charge.cost-field}: the names that lead to a number, joined by dots. */
    record Field(String path, @Nullable String currency) implements BodyPrice {
        @Override
        public boolean isOfModels() {
            return currency != null;
        }
    }
}
