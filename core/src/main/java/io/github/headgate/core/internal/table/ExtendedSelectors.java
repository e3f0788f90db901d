package io.github.headgate.core.internal.table;

import io.github.headgate.core.policy.Selector;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The selectors that the released {@link Selector.Kind} has no constant for: {@code cookie:NAME}, {@code body:FIELD}, and any selector under
 * {@code ignore-case}. Each travels as a {@code query} selector whose name holds a comma, which no configuration can write.
 *
 * <p>The spelling of a cookie or a field here is part of its rule's name in the shared store, so it must not change.
 */
public final class ExtendedSelectors {

    private static final String COOKIE = "cookie,";
    private static final String BODY = "body,";
    private static final String IGNORE_CASE = "ignore-case,";

    private static final Set<Selector> COMMON = Set.of(Selector.ROUTE, Selector.SERVICE, Selector.METHOD);

    private ExtendedSelectors() {}

    /** Whether the selectors tell no clients apart, so that many spend from each budget. */
    public static boolean areCommon(List<Selector> selectors) {
        return COMMON.containsAll(selectors);
    }

    public static Selector cookie(String name) {
        return new Selector(Selector.Kind.QUERY, COOKIE + name);
    }

    /** Null unless the selector is a {@link #cookie}. */
    public static @Nullable String cookieName(Selector selector) {
        return hasPrefix(selector, COOKIE) ? selector.name().substring(COOKIE.length()) : null;
    }

    public static Selector body(String field) {
        return new Selector(Selector.Kind.QUERY, BODY + field);
    }

    /** Null unless the selector is a {@link #body}, whether or not it ignores case. */
    public static @Nullable String bodyField(Selector selector) {
        Selector plain = plain(selector);
        return hasPrefix(plain, BODY) ? plain.name().substring(BODY.length()) : null;
    }

    public static boolean readBody(List<Selector> selectors) {
        return selectors.stream().anyMatch(selector -> bodyField(selector) != null);
    }

    /** Selectors whose values no client or token chooses stay as they are. */
    public static Selector ignoringCase(Selector selector) {
        return selector.kind().takesName() || selector.kind() == Selector.Kind.CREDENTIAL
                ? new Selector(
                        Selector.Kind.QUERY, IGNORE_CASE + selector.kind().name() + "," + selector.name())
                : selector;
    }

    public static boolean ignoresCase(Selector selector) {
        return hasPrefix(selector, IGNORE_CASE);
    }

    /** The selector as it was before {@link #ignoringCase}. */
    public static Selector plain(Selector selector) {
        if (!ignoresCase(selector)) {
            return selector;
        }
        String[] kindAndName = selector.name().substring(IGNORE_CASE.length()).split(",", 2);
        return new Selector(Selector.Kind.valueOf(kindAndName[0]), kindAndName[1]);
    }

    /** Trims and case-folds. Going through upper case joins letters such as the long s, which lower case alone keeps apart. */
    public static String fold(String value) {
        return value.strip().toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }

    /** The spelling in configuration. */
    public static String label(Selector selector) {
        Selector plain = plain(selector);
        String cookie = cookieName(plain);
        String field = bodyField(plain);
        if (field != null) {
            return "body:" + field;
        }
        return cookie == null ? plain.toString() : "cookie:" + cookie;
    }

    private static boolean hasPrefix(Selector selector, String prefix) {
        return selector.kind() == Selector.Kind.QUERY && selector.name().startsWith(prefix);
    }
}
