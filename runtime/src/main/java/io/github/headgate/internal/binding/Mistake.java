package io.github.headgate.internal.binding;

import org.jspecify.annotations.Nullable;

/**
 * One thing to correct.
 *
 * @param value as written; null if it is missing or must not be shown
 * @param origin the file and line, or the variable, where known
 */
public record Mistake(
        String property,
        @Nullable String value,
        String fix,
        @Nullable String origin) {

    @Override
    public String toString() {
        return property + (value == null ? "" : " = \"" + value + "\"") + "\n      " + fix
                + (origin == null ? "" : "\n      In " + origin);
    }
}
