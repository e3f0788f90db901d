package io.github.headgate.core.internal.signal;

import java.math.BigDecimal;
import java.math.MathContext;

/** Numbers as they read in a reason. */
public final class Figures {

    private static final MathContext THREE_DIGITS = new MathContext(3);

    private Figures() {}

    public static String rounded(double value) {
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }

    public static String time(double nanos) {
        return nanos < 1e9 ? rounded(nanos / 1e6) + " ms" : rounded(nanos / 1e9) + " s";
    }

    public static String percent(double share) {
        return rounded(share * 100) + "%";
    }
}
