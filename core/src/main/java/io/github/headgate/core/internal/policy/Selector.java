package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One component of a key.
 *
 * @param name empty unless the kind takes one
 * @param ignoreCase whether its values are trimmed and case-folded
 */
public record Selector(Kind kind, String name, boolean ignoreCase) {

    public static final Selector IP = new Selector(Kind.IP, "");
    public static final Selector CREDENTIAL = new Selector(Kind.CREDENTIAL, "");
    public static final Selector GROUP = new Selector(Kind.GROUP, "");
    public static final Selector ROUTE = new Selector(Kind.ROUTE, "");
    public static final Selector SERVICE = new Selector(Kind.SERVICE, "");
    public static final Selector METHOD = new Selector(Kind.METHOD, "");

    public static final Selector MODEL = new Selector(Kind.MODEL, "");

    private static final Set<Selector> COMMON = Set.of(ROUTE, SERVICE, METHOD);

    public enum Kind {
        IP,
        CREDENTIAL,
        GROUP,
        ROUTE,
        SERVICE,
        MODEL,
        METHOD,
        HEADER,
        QUERY,
        PATH_VARIABLE,
        CLAIM,
        RESOLVER,
        COOKIE,
        BODY;

        public boolean takesName() {
            return compareTo(HEADER) >= 0;
        }

        /** Whether values of this kind may be shown without being listed in {@code reveal}. */
        public boolean isShown() {
            return compareTo(MODEL) <= 0;
        }

        /** A group is a consumer too. */
        public boolean namesConsumer() {
            return this == CREDENTIAL || this == GROUP;
        }

        /** The spelling in configuration. */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public Selector {
        Require.that(
                kind.takesName() != name.isEmpty(),
                kind.label() + (kind.takesName() ? " needs a name" : " takes no name"));
        if (kind == Kind.HEADER) {
            name = name.toLowerCase(Locale.ROOT);
        }
    }

    /** The spelling in configuration, such as {@code header:x-tenant}. */
    @Override
    public String toString() {
        return name.isEmpty() ? kind.label() : kind.label() + ":" + name;
    }

    /** As people are shown it. The other spelling of {@code consumer} is in stored keys. */
    public String label() {
        return kind == Kind.CREDENTIAL ? "consumer" : toString();
    }

    public Selector(Kind kind, String name) {
        this(kind, name, false);
    }

    /** Selectors whose values no client or token chooses stay as they are. */
    public Selector ignoringCase() {
        return kind.takesName() || kind.namesConsumer() ? new Selector(kind, name, true) : this;
    }

    /** The field of the request's body that it reads; null if none. */
    public @Nullable String bodyField() {
        return kind == Kind.MODEL ? kind.label() : kind == Kind.BODY ? name : null;
    }

    /** The selector without {@code ignore-case}. */
    public Selector plain() {
        return ignoreCase ? new Selector(kind, name) : this;
    }

    /** Whether the selectors tell no clients apart, so that many spend from each budget. */
    public static boolean areCommon(List<Selector> selectors) {
        return COMMON.containsAll(selectors);
    }

    public static boolean anyIs(Kind kind, List<Selector> selectors) {
        return selectors.stream().anyMatch(selector -> selector.kind == kind);
    }
}
