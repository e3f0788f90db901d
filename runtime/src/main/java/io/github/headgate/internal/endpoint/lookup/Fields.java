package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of an operator's request, stripped. A blank one counts as left out. No message repeats a value. */
public final class Fields {

    private static final int LONGEST = 4096;

    /** Several times what a server takes for the head of a request. */
    private static final int LONGEST_PASTED = 65_536;

    private final Map<String, String> values = new HashMap<>();

    public Fields(Map<String, ?> given) {
        given.forEach((name, value) -> {
            if (value instanceof Map || value instanceof Collection) {
                throw new BadRequestException(
                        "Give '" + KeyHasher.printable(name) + "' one value, not a list or an object");
            }
            String text = Objects.toString(value, "").strip();
            int longest = name.equals("request") ? LONGEST_PASTED : LONGEST;
            if (text.length() > longest) {
                throw new BadRequestException("Keep '" + KeyHasher.printable(name) + "' to " + longest + " characters");
            }
            values.put(name, text);
        });
    }

    /** From names and values in turn. */
    public static Fields of(@Nullable Object... pairs) {
        Map<String, Object> given = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i + 1] != null) {
                given.put(String.valueOf(pairs[i]), pairs[i + 1]);
            }
        }
        return new Fields(given);
    }

    /** Refuses any other field, since an action that passed over it could affect far more than was meant. */
    public void allowOnly(String action, Collection<String> known) {
        for (String name : new TreeSet<>(values.keySet())) {
            if (!known.contains(name)) {
                throw new BadRequestException(action + " has no field '" + KeyHasher.printable(name) + "'. "
                        + SpellingSuggestions.suggest(name, known));
            }
        }
    }

    public boolean has(String name) {
        return text(name) != null;
    }

    public @Nullable String text(String name) {
        String text = values.getOrDefault(name, "");
        return text.isEmpty() ? null : text;
    }

    /** Null if the field is left out. If the parser gives null or throws, the request is refused with what it {@code must} be. */
    public <T> @Nullable T read(String name, String must, Function<String, @Nullable T> parser) {
        String text = text(name);
        T value = text == null ? null : ValueParsers.attempt(text, parser);
        if (text != null && value == null) {
            throw new BadRequestException(name + " must be " + must);
        }
        return value;
    }

    public @Nullable Boolean flag(String name) {
        return read(name, "true or false", text -> text.matches("(?i)true|false") ? Boolean.valueOf(text) : null);
    }
}
