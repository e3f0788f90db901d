package io.github.headgate.internal.binding;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the name that a mistyped one was probably meant to be. */
public final class SpellingSuggestions {

    /** Comparing takes quadratic time, so a longer name is cut to this. */
    private static final int LONGEST_COMPARED = 100;

    private SpellingSuggestions() {}

    /** "Did you mean ...?" when a known name is close, and otherwise a list of the first few. */
    public static String suggest(String written, Collection<String> known) {
        return closest(written, known)
                .orElseGet(() -> known.isEmpty()
                        ? "There is none."
                        : "Use one of: " + known.stream().limit(20).collect(Collectors.joining(", ")) + ".");
    }

    /** "Did you mean ...?", if a known name is close. */
    public static Optional<String> closest(String written, Collection<String> known) {
        String typed = RelaxedNames.relaxed(written.substring(0, Math.min(written.length(), LONGEST_COMPARED)));
        return known.stream()
                .filter(name -> Math.abs(RelaxedNames.relaxed(name).length() - typed.length()) <= 3)
                .min(Comparator.comparingInt(name -> distance(typed, RelaxedNames.relaxed(name))))
                .filter(name -> distance(typed, RelaxedNames.relaxed(name)) <= Math.max(2, typed.length() / 3))
                .map(name -> "Did you mean '" + name + "'?");
    }

    /** The Levenshtein distance. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
