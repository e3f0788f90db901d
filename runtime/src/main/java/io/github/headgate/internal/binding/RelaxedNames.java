package io.github.headgate.internal.binding;

import java.util.Locale;
import java.util.regex.Pattern;

/** Compares names the way Spring's relaxed binding does: case, dashes and underscores make no difference. */
public final class RelaxedNames {

    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}&&[^ ]]");

    private RelaxedNames() {}

    public static String relaxed(String name) {
        return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    /** Text pasted from a page or a chat may hold no-break and zero-width spaces, which nobody can see in the file. */
    static boolean hasInvisible(String text) {
        return INVISIBLE.matcher(text).find();
    }

    public static String dashed(String camelCase) {
        return camelCase.replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }
}
