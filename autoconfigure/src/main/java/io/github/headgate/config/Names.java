package io.github.headgate.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares names the way Spring's relaxed binding does, and finds the one that was probably meant. */
final class Names {

    private static final int LONGEST_COMPARED = 100;

    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}&&[^ ]]");

    private Names() {}

    static String relaxed(String name) {
        return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    /** Text pasted from a page or a chat may hold no-break and zero-width spaces, which nobody can see in the file. */
    static boolean hasInvisible(String text) {
        return INVISIBLE.matcher(text).find();
    }

    static String dashed(String camelCase) {
        return camelCase.replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }

    /** "Did you mean ...?" when a known name is close, and otherwise a list of the first few. */
    static String suggest(String written, Collection<String> known) {
        String typed = relaxed(written.substring(0, Math.min(written.length(), LONGEST_COMPARED)));
        return known.stream()
                .filter(name -> Math.abs(relaxed(name).length() - typed.length()) <= 3)
                .min(Comparator.comparingInt(name -> distance(typed, relaxed(name))))
                .filter(name -> distance(typed, relaxed(name)) <= Math.max(2, typed.length() / 3))
                .map(name -> "Did you mean '" + name + "'?")
                .orElseGet(() -> known.isEmpty()
                        ? "There is none."
                        : "Use one of: " + known.stream().limit(20).collect(Collectors.joining(", ")) + ".");
    }

    /** Levenshtein's. */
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
