package io.github.headgate.internal.identity;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumer behind a request, if any, and what its authentication says about it. */
public record Identity(@Nullable String consumer, Set<String> authorities, Map<String, Object> claims) {

    public static final Identity ANONYMOUS = named(null);

    public static Identity named(@Nullable String consumer) {
        return new Identity(consumer, Set.of(), Map.of());
    }

    /** Null unless the claim has exactly one value, since a token that names several groups names none of them. */
    public @Nullable String onlyValueOf(String claim) {
        List<String> values = Claims.valuesOf(this, claim);
        return values.size() == 1 && !values.get(0).isBlank() ? values.get(0) : null;
    }

    @Override
    public String toString() {
        return "Identity[" + consumer + "]";
    }
}
