package io.github.headgate.internal.text;

import java.util.Locale;

/** Makes one text of those that an upstream may take for the same. */
public final class CaseFolding {

    private CaseFolding() {}

    /** Trims and folds. Going through upper case joins letters such as the long s, which lower case alone keeps apart. */
    public static String fold(String value) {
        return value.strip().toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }
}
