package io.github.headgate.core.internal.policy;

/** A {@code charge} whose amount is in the response's body. */
public sealed interface BodyPrice {

    /** {@code charge.tokens}: what one token of each kind costs. */
    record Tokens(double input, double cachedInput, double output) implements BodyPrice {

        public static final Tokens TOTAL = new Tokens(1, 1, 1);

        /** Rounded up, but not for the error of a decimal fraction, by which 0.1 times 30 is just over 3. */
        public long of(long inputTokens, long cachedAmongThem, long outputTokens) {
            double sum = input * (double) (inputTokens - cachedAmongThem)
                    + cachedInput * (double) cachedAmongThem
                    + output * (double) outputTokens;
            return (long) Math.ceil(sum - 1e-7);
        }
    }

    /** {@code charge.cost-field}: the names that lead to a number, joined by dots. */
    record Field(String path) implements BodyPrice {}
}
