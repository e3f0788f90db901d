package io.github.headgate.internal.binding;

import java.util.regex.Pattern;

/** Tells which values a report must leave out. A mistyped or misplaced {@code api-keys} still holds a secret. */
final class SecretRedaction {

    private static final Pattern INDEX = Pattern.compile("\\[\\d+]$");
    private static final Pattern SECRET_NAME = Pattern.compile("apikey(?!header)|password|secret|token");
    private static final Pattern HEADERS = Pattern.compile("\\.(when|unless|directory|events)\\.headers");
    private static final Pattern CONSUMER_SETTING =
            Pattern.compile("\\.(policies|group|expires|zone|anchor|scale|limits\\.[\\w-]+)$");

    private SecretRedaction() {}

    static boolean areUnder(String property) {
        return property.startsWith("headgate.consumers");
    }

    /** Only the last name counts, because a policy may well be called {@code password-reset}. */
    static boolean mayBeAt(String property) {
        String path = INDEX.matcher(property).replaceFirst("");
        String name = RelaxedNames.relaxed(path.substring(path.lastIndexOf('.') + 1));
        return SECRET_NAME.matcher(name).find()
                || HEADERS.matcher(path).find()
                || (areUnder(path) && !CONSUMER_SETTING.matcher(path).find())
                || (path.matches("headgate\\.(directory|usage\\.events).*") && !name.matches("url|cache|every"));
    }

    /** A URL may hold credentials before its host, and in its query. */
    static String withoutUrlSecrets(String text) {
        return withoutUserInfo(text).replaceFirst("(/[^?]*\\?).*=.*", "$1...");
    }

    private static String withoutUserInfo(String text) {
        int start = text.indexOf("//");
        int end = text.lastIndexOf('@');
        return start >= 0 && end > start ? text.substring(0, start) + "//..." + text.substring(end) : text;
    }
}
