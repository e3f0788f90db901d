package io.github.headgate.core.internal.charge;

import io.github.headgate.core.policy.Charge;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code charge} whose amount is in the response's body. The released {@link Charge} has no room for one, so it travels as a
 * cost header whose name holds a comma, which no configuration can write.
 *
 * <p>That spelling is part of a rule's name in the shared store, so it must not change.
 */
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

    /** Null for no charge, or for one that the response's status and headers settle. */
    static @Nullable BodyPrice of(@Nullable Charge charge) {
        String[] words = charge == null || charge.costHeader() == null
                ? new String[] {""}
                : charge.costHeader().split(",", -1);
        if (words.length == 4 && words[0].equals("tokens")) {
            return new Tokens(Double.parseDouble(words[1]), Double.parseDouble(words[2]), Double.parseDouble(words[3]));
        }
        return words.length == 2 && words[0].equals("field")
                ? new Field(new String(HexFormat.of().parseHex(words[1]), StandardCharsets.UTF_8))
                : null;
    }

    default Charge asCharge(Set<Integer> statuses) {
        if (this instanceof Tokens tokens) {
            return new Charge(
                    statuses,
                    String.format(
                            Locale.ROOT,
                            "tokens,%.9f,%.9f,%.9f",
                            tokens.input(),
                            tokens.cachedInput(),
                            tokens.output()));
        }
        // In hex, because a header's name loses its letter case.
        return new Charge(
                statuses,
                "field," + HexFormat.of().formatHex(((Field) this).path().getBytes(StandardCharsets.UTF_8)));
    }
}
