package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tests on a request. Every entry that is set must hold; within a list, any value may match. */
public record Conditions(
        Set<String> methods,
        List<String> paths,
        boolean ignoreCase,
        List<String> cidrs,
        Map<String, Set<String>> headers,
        Set<String> consumers,
        Set<String> authorities,
        Map<String, Set<String>> claims,
        @Nullable Boolean authenticated,
        Map<String, Set<String>> body) {

    public static final Conditions NONE = new Conditions(
            Set.of(), List.of(), false, List.of(), Map.of(), Set.of(), Set.of(), Map.of(), null, Map.of());

    public Conditions {
        methods = Set.copyOf(methods);
        paths = List.copyOf(paths);
        cidrs = List.copyOf(cidrs);
        headers = Map.copyOf(headers);
        consumers = Set.copyOf(consumers);
        authorities = Set.copyOf(authorities);
        claims = Map.copyOf(claims);
        body = Map.copyOf(body);
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    public boolean testConsumer() {
        return !consumers.isEmpty() || !authorities.isEmpty() || !claims.isEmpty() || authenticated != null;
    }
}
