package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.text.CaseFolding;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** One {@code when} or {@code unless} block, compiled. */
final class ConditionMatcher {

    private final Conditions conditions;
    private final PathPatterns paths;
    private final CidrSet networks;

    /** @param basePath {@code spring.webflux.base-path}, which the gateway's {@code Path} predicate also puts first */
    ConditionMatcher(Conditions conditions, String basePath) {
        this.conditions = conditions;
        this.paths = new PathPatterns(conditions.paths(), basePath, conditions.ignoreCase());
        this.networks = new CidrSet(conditions.cidrs());
    }

    ConditionMatch match(HttpRequestView request, Identity identity) {
        ConditionMatch match = matchMethod(request.method());
        if (match != ConditionMatch.NO_READING && !paths.isEmpty()) {
            match = match.and(paths.match(request.pathReadings()));
        }
        return match != ConditionMatch.NO_READING && matchesCaller(request, identity)
                ? match.and(matchBody(request))
                : ConditionMatch.NO_READING;
    }

    /** @param routePaths the patterns of the paths to consider; none for all */
    ConditionMatch matchOnAnyPath(HttpRequestView request, Identity identity, List<String> routePaths) {
        boolean narrowed = !conditions.methods().isEmpty() || !conditions.body().isEmpty();
        return ConditionMatch.of(matchesCaller(request, identity))
                .and(narrowed ? ConditionMatch.SOME_READINGS : ConditionMatch.EVERY_READING)
                .and(matchPatterns(routePaths));
    }

    private ConditionMatch matchPatterns(List<String> routePaths) {
        if (paths.isEmpty() || routePaths.isEmpty()) {
            return paths.isEmpty() ? ConditionMatch.EVERY_READING : ConditionMatch.SOME_READINGS;
        }
        return routePaths.stream()
                .map(routes -> Collections.max(conditions.paths().stream()
                        .map(own -> PathPatterns.overlap(own, routes))
                        .toList()))
                .reduce((one, other) -> one == other ? one : ConditionMatch.SOME_READINGS)
                .orElseThrow();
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

    /** Some servers take a value in any letter case. */
    private ConditionMatch matchBody(HttpRequestView request) {
        if (conditions.body().isEmpty()) {
            return ConditionMatch.EVERY_READING;
        }
        if (!request.hasRead(conditions.body().keySet())) {
            return ConditionMatch.SOME_READINGS;
        }
        ConditionMatch match = ConditionMatch.EVERY_READING;
        for (Map.Entry<String, Set<String>> wanted : conditions.body().entrySet()) {
            String value = wanted.getKey().equalsIgnoreCase(Selector.MODEL.toString())
                    ? request.modelAsSent()
                    : request.bodyField(wanted.getKey());
            if (value == null
                    || wanted.getValue().stream()
                            .noneMatch(pattern -> PatternMatchUtils.simpleMatch(
                                    CaseFolding.fold(pattern), CaseFolding.fold(value)))) {
                return ConditionMatch.NO_READING;
            }
            if (wanted.getValue().stream().noneMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, value))) {
                match = ConditionMatch.SOME_READINGS;
            }
        }
        return match;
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
