package io.github.headgate.client;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumer behind a request, if any, and what its authentication says about it. */
public record Identity(@Nullable String consumer, Set<String> authorities, Map<String, Object> claims) {

    public static final Identity ANONYMOUS = named(null);

    public static Identity named(@Nullable String consumer) {
        return new Identity(consumer, Set.of(), Map.of());
    }

    Identity as(@Nullable String name) {
        return new Identity(name, authorities, claims);
    }

    /** A claim's values as text. A name that no claim has is read as a path, as in {@code realm_access.roles}. */
    List<String> claim(String name) {
        Object value = lookUp(claims, name);
        if (value instanceof Collection<?> values) {
            return values.stream().map(String::valueOf).toList();
        }
        return value == null ? List.of() : List.of(value.toString());
    }

    private static @Nullable Object lookUp(Map<?, ?> claims, String name) {
        Object value = claims.get(name);
        int dot = name.indexOf('.');
        if (value == null && dot > 0 && claims.get(name.substring(0, dot)) instanceof Map<?, ?> nested) {
            return lookUp(nested, name.substring(dot + 1));
        }
        return value;
    }

    @Override
    public String toString() {
        return "Identity[" + consumer + "]";
    }
}
