package io.github.headgate.core.internal.policy;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** What a limit counts in. Every amount is a {@code long}, so money is kept in hundred-millionths. */
public enum Unit {
    /** Requests, tokens or credits. */
    COUNT(0),
    MONEY(8);

    private static final int LEAST_DECIMALS_OF_MONEY = 2;

    private final int decimals;

    Unit(int decimals) {
        this.decimals = decimals;
    }

    /** Throws an {@link ArithmeticException} if it is too fine or too large. */
    public long exactly(BigDecimal amount) {
        return amount.scaleByPowerOfTen(decimals).longValueExact();
    }

    /** So that no call is free for being small. */
    public long roundedUp(BigDecimal amount) {
        return amount.scaleByPowerOfTen(decimals)
                .setScale(0, RoundingMode.CEILING)
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
    }

    /** For headers, JSON and messages: {@code 500}, or as money {@code 500.00} and {@code 0.00004}. */
    public Number shown(long amount) {
        if (this == COUNT) {
            return amount;
        }
        BigDecimal money = BigDecimal.valueOf(amount, decimals).stripTrailingZeros();
        return new PlainDecimal(money.setScale(Math.max(LEAST_DECIMALS_OF_MONEY, money.scale())));
    }

    /** What an amount in this unit looks like, for messages. */
    public String form() {
        return this == COUNT ? "a whole number" : "an amount with at most 8 decimals";
    }

    /** JSON writers print a decimal by this method, which would otherwise give 1E-8. */
    private static final class PlainDecimal extends BigDecimal {
        private static final long serialVersionUID = 1;

        PlainDecimal(BigDecimal value) {
            super(value.unscaledValue(), value.scale());
        }

        @Override
        public String toString() {
            return toPlainString();
        }
    }
}
