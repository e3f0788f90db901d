package io.github.headgate.core.policy;

import java.util.Locale;

/** One component of a key. {@code name} is empty unless the kind takes one. */
public record Selector(Kind kind, String name) {

    public static final Selector IP = new Selector(Kind.IP, "");
    public static final Selector CREDENTIAL = new Selector(Kind.CREDENTIAL, "");
    public static final Selector ROUTE = new Selector(Kind.ROUTE, "");
    public static final Selector SERVICE = new Selector(Kind.SERVICE, "");
    public static final Selector METHOD = new Selector(Kind.METHOD, "");

    public enum Kind {
        IP,
        CREDENTIAL,
        ROUTE,
        SERVICE,
        METHOD,
        HEADER,
        QUERY,
        PATH_VARIABLE,
        CLAIM,
        RESOLVER;

        public boolean takesName() {
            return compareTo(HEADER) >= 0;
        }

        /** Whether values of this kind may be shown without being listed in {@code reveal}. */
        public boolean isShown() {
            return compareTo(SERVICE) <= 0;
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
}
