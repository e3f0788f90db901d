package io.github.headgate.core.internal.policy;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeSet;

/** The names under which the shared store knows budgets and keys. Changing them needs a new format version. */
public final class StoredKeys {

    private static final int ID_DIGITS = 12;

    private StoredKeys() {}

    public static String nameOf(RuleIdentity identity) {
        Charge charge = identity.charge();
        String charged = charge == null ? "" : new TreeSet<>(charge.statuses()) + amountOf(charge);
        String spelling =
                identity.selectors().stream().map(StoredKeys::spellingOf).toList() + ";" + charged + ";"
                        + identity.duplicate();
        return identity.policy() + ":" + Sha256.hex(spelling).substring(0, ID_DIGITS);
    }

    private static String spellingOf(Selector selector) {
        return switch (selector.kind()) {
            case COOKIE, BODY -> "query:" + selector.kind().label() + "," + selector.name();
            default -> selector.toString();
        };
    }

    private static String amountOf(Charge charge) {
        BodyPrice price = charge.price();
        if (price == null) {
            return Objects.requireNonNullElse(charge.costHeader(), "");
        }
        if (price instanceof BodyPrice.Tokens tokens) {
            return String.format(
                            Locale.ROOT, "tokens,%.9f,%.9f,%.9f", tokens.input(), tokens.cachedInput(), tokens.output())
                    + (tokens.cacheWrite().compareTo(tokens.input()) == 0 ? "" : "," + tokens.cacheWrite());
        }
        String source = price instanceof BodyPrice.Field field
                ? "field," + HexFormat.of().formatHex(field.path().getBytes(StandardCharsets.UTF_8))
                : "money";
        return price.currency() == null ? source : source + "," + price.currency();
    }

    /** The digest is a hash tag, so on a cluster the rules that select the same values share a slot. */
    public static String keyOf(String name, List<Selector> selectors, Caller caller) {
        StringBuilder values = new StringBuilder(selectors.isEmpty() ? name : "");
        for (Selector selector : selectors) {
            String value = caller.valueOf(selector);
            String text = value == null ? caller.address() : value;
            values.append(value == null ? 'a' : 'v')
                    .append(text.length())
                    .append(':')
                    .append(text);
        }
        return name + ":{" + Sha256.hex(values.toString()) + "}";
    }
}
