package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Whose count it is, in a form that is safe to store and the same in every process. Its parts are joined by {@code |}.
 * Consumers, routes, services and addresses stand as they are, and any other value as a digest.
 *
 * <p>Both stores hold these ids, so changing them needs new format versions.
 *
 * @param label the id with the values that {@code reveal} allows in place of their digests; null if there are none
 * @param anonymous whether a client can make up such keys, so that their number must be bounded
 */
public record QuotaKey(String id, @Nullable String label, boolean anonymous) {
    /** The row in which the keys that found no room are billed together. No value is spelled like this. */
    public static final QuotaKey OVERFLOW = new QuotaKey("#overflow", null, false);

    /** A count takes several times the memory of a rate limit's key, so a quota holds a tenth of {@code max-keys}. */
    public static final int USUAL_ANONYMOUS_KEYS = PolicySet.DEFAULT_MAX_KEYS / 10;

    private static final int DIGEST_DIGITS = 24;
    private static final int LONGEST_PART = 200;
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final Pattern ADDRESS = Pattern.compile("[\\d.]{7,15}|[\\da-f]*:[\\da-f]*:[\\da-f:.]*(/\\d+)?");

    public static QuotaKey of(List<Selector> selectors, Caller caller, Set<Selector> reveal) {
        String id = "*";
        String label = id;
        boolean anonymous = false;
        for (int i = 0; i < selectors.size(); i++) {
            Selector plain = selectors.get(i).plain();
            String value = caller.valueOf(selectors.get(i));
            String text = value == null ? caller.address() : escaped(value);
            String stored = value == null || plain.kind().isShown() ? text : digest(text);
            String shown = reveal.contains(plain) ? text : stored;
            id = i == 0 ? stored : id + "|" + stored;
            label = i == 0 ? shown : label + "|" + shown;
            anonymous |= value == null || isChosenByClients(plain);
        }
        return new QuotaKey(id, label.equals(id) ? null : label, anonymous);
    }

    /** The key that {@link #shown} gives this name. */
    public static QuotaKey ofShown(List<Selector> selectors, String shown) {
        String label = shown.replaceAll("\\p{Cntrl}", "?");
        String[] parts = label.split("\\|", -1);
        boolean anonymous = false;
        for (int i = 0; i < Math.min(parts.length, selectors.size()); i++) {
            boolean revealed = !selectors.get(i).plain().kind().isShown() && isValue(parts[i]);
            anonymous |= looksLikeAnAddress(parts[i]) || isChosenByClients(selectors.get(i));
            parts[i] = revealed ? digest(parts[i]) : parts[i];
        }
        String id = String.join("|", parts);
        return id.equals(OVERFLOW.id) ? OVERFLOW : new QuotaKey(id, label.equals(id) ? null : label, anonymous);
    }

    private static boolean isChosenByClients(Selector selector) {
        return selector.kind() == Selector.Kind.MODEL
                || (!selector.kind().isShown() && selector.kind() != Selector.Kind.CLAIM);
    }

    public String shown() {
        return label == null ? id : label;
    }

    /** The consumer or the group whose count it is, under these selectors; null if it is nobody's. */
    public @Nullable String consumerUnder(List<Selector> selectors) {
        String[] parts = id.split("\\|", -1);
        return IntStream.range(0, Math.min(parts.length, selectors.size()))
                .filter(i -> selectors.get(i).kind().namesConsumer() && isValue(parts[i]))
                .mapToObj(i -> ESCAPE.matcher(parts[i])
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16)))))
                .findFirst()
                .orElse(null);
    }

    /** Percent-encodes whatever could pose as a separator, a digest or an address. */
    private static String escaped(String value) {
        if (value.isEmpty()) {
            return "%"; // Such as the route of an unrouted request. The stores sort an empty key before any.
        }
        if (value.length() > LONGEST_PART) {
            return escaped(value.substring(0, LONGEST_PART)) + digest(value);
        }
        StringBuilder text = null;
        boolean posesAsAddress = looksLikeAnAddress(value);
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            boolean special =
                    c == '%' || c == '|' || Character.isISOControl(c) || (i == 0 && (c == '#' || posesAsAddress));
            if (special) {
                text = text == null ? new StringBuilder(value.substring(0, i)) : text;
                text.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
            } else if (text != null) {
                text.append(c);
            }
        }
        return text == null ? value : text.toString();
    }

    /** Whether a part is a selector's value, and not a digest, a special row or the address that stands in for one. */
    private static boolean isValue(String part) {
        return !part.startsWith("#") && !looksLikeAnAddress(part);
    }

    private static boolean looksLikeAnAddress(String text) {
        return (text.indexOf('.') >= 0 || text.indexOf(':') >= 0)
                && ADDRESS.matcher(text).matches();
    }

    private static String digest(String text) {
        return "#" + Sha256.hex(text).substring(0, DIGEST_DIGITS);
    }
}
