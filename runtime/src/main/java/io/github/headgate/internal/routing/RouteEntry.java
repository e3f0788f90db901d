package io.github.headgate.internal.routing;

import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** One item of the gateway's {@code routes}, as it is written. Spring reads each short form by its {@code valueOf}. */
record RouteEntry(
        @Nullable String id,
        @Nullable URI uri,
        @DefaultValue List<PredicateEntry> predicates,
        @DefaultValue List<FilterEntry> filters,
        @DefaultValue Map<String, Object> metadata,
        int order,
        @DefaultValue("true") boolean enabled) {

    /** {@code id=uri,predicate,predicate}. */
    public static RouteEntry valueOf(String text) {
        String[] parts = split(text, "A route");
        List<String> items = List.of(StringUtils.tokenizeToStringArray(parts[1], ","));
        return new RouteEntry(
                parts[0],
                items.isEmpty() ? null : URI.create(items.get(0)),
                items.stream().skip(1).map(PredicateEntry::valueOf).toList(),
                List.of(),
                Map.of(),
                0,
                true);
    }

    RouteEntry withIdOr(String key) {
        return StringUtils.hasText(id) ? this : new RouteEntry(key, uri, predicates, filters, metadata, order, enabled);
    }

    private static String[] split(String text, String what) {
        Assert.isTrue(
                text.indexOf('=') > 0, () -> what + " must be of the form name=value, and '" + text + "' is not.");
        return text.split("=", 2);
    }

    record PredicateEntry(
            @Nullable String name, @DefaultValue Map<String, String> args) {
        /** {@code Path=/a,/b}. */
        public static PredicateEntry valueOf(String text) {
            String[] parts = split(text, "A predicate");
            return new PredicateEntry(parts[0], Map.of("", parts[1]));
        }
    }

    record FilterEntry(@Nullable String name) {
        /** {@code StripPrefix=1}, or a name alone. */
        public static FilterEntry valueOf(String text) {
            return new FilterEntry(text.split("=", 2)[0]);
        }
    }
}
