package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.policy.Conditions;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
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
                .map(path -> compile(basePath + path, conditions.ignoreCase()))
                .toList();
        this.networks = new CidrSet(conditions.cidrs());
    }

    private static PathPattern compile(String path, boolean ignoreCase) {
        PathPatternParser parser = new PathPatternParser();
        parser.setCaseSensitive(!ignoreCase);
        return parser.parse(path);
    }

    ConditionMatch match(HttpRequestView request, Identity identity) {
        ConditionMatch match = matchMethod(request.method());
        if (match != ConditionMatch.NO_READING && !paths.isEmpty()) {
            match = match.and(matchPaths(request.pathReadings()));
        }
        return match != ConditionMatch.NO_READING && matchesCaller(request, identity)
                ? match
                : ConditionMatch.NO_READING;
    }

    ConditionMatch matchOnAnyPath(HttpRequestView request, Identity identity) {
        boolean narrowed = !paths.isEmpty() || !conditions.methods().isEmpty();
        return ConditionMatch.of(matchesCaller(request, identity))
                .and(narrowed ? ConditionMatch.SOME_READINGS : ConditionMatch.EVERY_READING);
    }

    private boolean matchesCaller(HttpRequestView request, Identity identity) {
        return (networks.isEmpty() || networks.contains(request.clientAddress()))
                && matchesHeaders(request)
                && matchesIdentity(identity);
    }

    /** Servers answer HEAD by running the handler of GET, and some take a method in any letter case. */
    private ConditionMatch matchMethod(String method) {
        Set<String> wanted = conditions.methods();
        if (wanted.isEmpty() || wanted.contains(method)) {
            return ConditionMatch.EVERY_READING;
        }
        String upper = method.toUpperCase(Locale.ROOT);
        return wanted.contains(upper) || (upper.equals("HEAD") && wanted.contains("GET"))
                ? ConditionMatch.SOME_READINGS
                : ConditionMatch.NO_READING;
    }

    private ConditionMatch matchPaths(List<PathContainer> readings) {
        int matching = 0;
        for (PathContainer reading : readings) {
            matching += matchesPath(reading) ? 1 : 0;
        }
        return matching == 0 || matching == readings.size()
                ? ConditionMatch.of(matching > 0)
                : ConditionMatch.SOME_READINGS;
    }

    /** A trailing slash is optional, in the path as in the pattern. */
    private boolean matchesPath(PathContainer path) {
        int elements = path.elements().size();
        boolean trailingSlash = elements > 1 && path.elements().get(elements - 1) instanceof PathContainer.Separator;
        for (PathPattern pattern : paths) {
            if (pattern.matches(path)
                    || (trailingSlash && pattern.matches(path.subPath(0, elements - 1)))
                    || (pattern.getPatternString().endsWith("/")
                            && pattern.matches(PathContainer.parsePath(path.value() + "/")))) {
                return true;
            }
        }
        return false;
    }

    private boolean matchesHeaders(HttpRequestView request) {
        for (Map.Entry<String, Set<String>> wanted : conditions.headers().entrySet()) {
            if (!isAmong(wanted.getValue(), request.header(wanted.getKey()))) {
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
