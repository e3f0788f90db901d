package io.github.headgate.internal.identity;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumer behind a request, if any, and what its authentication says about it. */
public record Identity(@Nullable String consumer, Set<String> authorities, Map<String, Object> claims) {

    public static final Identity ANONYMOUS = named(null);

    public static Identity named(@Nullable String consumer) {
        return new Identity(consumer, Set.of(), Map.of());
    }

    @Override
    public String toString() {
        return "Identity[" + consumer + "]";
    }
}
