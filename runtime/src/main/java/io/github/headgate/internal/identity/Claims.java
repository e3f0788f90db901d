package io.github.headgate.internal.identity;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the claims of a token. */
final class Claims {

    private Claims() {}

    /** A claim's values as text. A name that no claim has is read as a path, as in {@code realm_access.roles}. */
    static List<String> valuesOf(Identity identity, String name) {
        Object value = lookUp(identity.claims(), name);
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
}
