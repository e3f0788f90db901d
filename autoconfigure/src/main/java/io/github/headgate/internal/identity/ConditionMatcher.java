package io.github.headgate.internal.identity;

import io.github.headgate.client.Facts;
import io.github.headgate.client.Identity;
import io.github.headgate.core.policy.Conditions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** One {@code when} or {@code unless} block, compiled. */
final class ConditionMatcher {

    private final Conditions conditions;
    private final List<PathPattern> paths;
    private final CidrSet networks;

    /** @param basePath {@code spring.webflux.base-path}, which the gateway's {@code Path} predicate also puts first */
    ConditionMatcher(Conditions conditions, String basePath) {
        this.conditions = conditions;
        this.paths = conditions.paths().stream()
                .map(path -> PathPatternParser.defaultInstance.parse(basePath + path))
                .toList();
        this.networks = new CidrSet(conditions.cidrs());
    }

    boolean matches(Facts facts, Identity identity) {
        return (conditions.methods().isEmpty() || conditions.methods().contains(facts.method()))
                && (paths.isEmpty() || matchesPath(facts.path()))
                && (networks.isEmpty() || networks.contains(facts.clientAddress()))
                && matchesHeaders(facts)
                && matchesIdentity(identity);
    }

    /** A trailing slash is optional, as it is by default in the gateway's predicate. */
    private boolean matchesPath(PathContainer path) {
        int elements = path.elements().size();
        boolean trailingSlash = elements > 1 && path.elements().get(elements - 1) instanceof PathContainer.Separator;
        for (PathPattern pattern : paths) {
            if (pattern.matches(path) || (trailingSlash && pattern.matches(path.subPath(0, elements - 1)))) {
                return true;
            }
        }
        return false;
    }

    private boolean matchesHeaders(Facts facts) {
        for (Map.Entry<String, Set<String>> wanted : conditions.headers().entrySet()) {
            if (!isAmong(wanted.getValue(), facts.header(wanted.getKey()))) {
                return false;
            }
        }
        return true;
    }

    private boolean matchesIdentity(Identity identity) {
        for (Map.Entry<String, Set<String>> wanted : conditions.claims().entrySet()) {
            if (Collections.disjoint(wanted.getValue(), Claims.valuesOf(identity, wanted.getKey()))) {
                return false;
            }
        }
        Boolean authenticated = conditions.authenticated();
        return (authenticated == null || authenticated == (identity.consumer() != null))
                && (conditions.consumers().isEmpty() || isAmong(conditions.consumers(), identity.consumer()))
                && (conditions.authorities().isEmpty()
                        || !Collections.disjoint(conditions.authorities(), identity.authorities()));
    }

    private static boolean isAmong(Set<String> values, @Nullable String value) {
        return value != null && values.contains(value);
    }
}
