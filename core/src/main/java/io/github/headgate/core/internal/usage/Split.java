package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Selector;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The part of a key's count that has one value for each of a quota's {@code report-by}. It is stored as a count of its
 * own, which no request tests. Its id is the key's, followed by each name and value, so that a key's splits lie together.
 *
 * @param values by name, as {@link QuotaKey} spells a key's parts; empty where the request had none
 */
public record Split(Map<String, QuotaKey> values) {

    public static final String DAY = "day";

    public static final Split NONE = new Split(Map.of());

    /** No key has a control character, and this one sorts before all that a key may have. */
    public static final String SEPARATOR = "\u001f";

    private static final QuotaKey MISSING = new QuotaKey("", null, false);
    private static final QuotaKey OTHER = new QuotaKey("#other", null, false);

    public static Split of(ReportBy by, Caller caller, Set<Selector> reveal, long time, ZoneId zone) {
        Map<String, QuotaKey> values = new TreeMap<>();
        if (by.day()) {
            values.put(
                    DAY,
                    new QuotaKey(
                            LocalDate.ofInstant(Instant.ofEpochSecond(time), zone)
                                    .toString(),
                            null,
                            false));
        }
        for (Selector selector : by.selectors()) {
            boolean missing = selector.kind() != Selector.Kind.IP && caller.valueOf(selector) == null;
            values.put(
                    ReportBy.nameOf(selector),
                    missing
                            ? MISSING
                            : QuotaKey.of(
                                    List.of(selector),
                                    caller,
                                    selector.equals(Selector.METHOD) ? Set.of(selector) : reveal));
        }
        return new Split(values);
    }

    /** The split that a report shows with these values. */
    public static Split ofShown(ReportBy by, Map<String, String> shown) {
        Map<String, QuotaKey> values = new TreeMap<>();
        shown.forEach((name, value) -> values.put(
                name,
                value.isEmpty()
                        ? MISSING
                        : QuotaKey.ofShown(
                                by.selectors().stream()
                                        .filter(selector ->
                                                ReportBy.nameOf(selector).equals(name))
                                        .toList(),
                                value)));
        return new Split(values);
    }

    /** The values that clients choose; empty if there are none. */
    String chosenValues() {
        return values.values().stream()
                .filter(QuotaKey::anonymous)
                .map(QuotaKey::id)
                .collect(Collectors.joining("|"));
    }

    /** For a key that has too many splits. */
    Split withoutChosenValues() {
        Map<String, QuotaKey> kept = new TreeMap<>(values);
        kept.replaceAll((name, value) -> value.anonymous() ? OTHER : value);
        return new Split(kept);
    }

    /** What it is stored under. */
    public QuotaKey under(QuotaKey key) {
        StringBuilder id = new StringBuilder(key.id());
        StringBuilder label = new StringBuilder(key.shown());
        values.forEach((name, value) -> {
            id.append(SEPARATOR).append(name).append(SEPARATOR).append(value.id());
            label.append(SEPARATOR).append(name).append(SEPARATOR).append(value.shown());
        });
        return new QuotaKey(id.toString(), id.compareTo(label) == 0 ? null : label.toString(), key.anonymous());
    }

    /** The key in a text that {@link #under} has made, or in a plain key. */
    public static String keyIn(String stored) {
        int end = stored.indexOf(SEPARATOR);
        return end < 0 ? stored : stored.substring(0, end);
    }

    /** The values in such a text, by name. */
    public static Map<String, String> valuesIn(String stored) {
        String[] parts = stored.split(SEPARATOR, -1);
        Map<String, String> found = new LinkedHashMap<>();
        for (int i = 2; i < parts.length; i += 2) {
            found.put(parts[i - 1], parts[i]);
        }
        return found;
    }
}
