package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.response.ResponseRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts the forecasts of one look-up into words. */
final class Outcomes {

    /** For any other reason, nobody can tell how long it lasts. */
    private static final Set<Reason> KNOWN_WAITS = Set.of(Reason.BANNED, Reason.OVER_RATE, Reason.OVER_QUOTA);

    /** Only a lifetime quota is further off than this century. */
    private static final long ENDLESS_SECONDS = 100 * CalendarUnit.YEAR.longestSeconds();

    private static final int MOST_CLAUSES = 3;

    /**
     * Why a route refuses.
     *
     * @param partly whether only some of its paths or methods are refused
     */
    record Cause(Rejection rejection, boolean partly, boolean beforeLogin) {}

    private final ResponseRules responses;
    private final boolean clientOnly;

    /** By route, where the empty name is for requests that have none. */
    private final Map<String, Optional<Cause>> causes = new LinkedHashMap<>();

    Outcomes(ResponseRules responses, boolean clientOnly) {
        this.responses = responses;
        this.clientOnly = clientOnly;
    }

    void add(String route, Optional<Cause> cause) {
        causes.put(route, cause);
    }

    Map<String, Explanation.Outcome> byRoute() {
        Map<String, Explanation.Outcome> outcomes = new LinkedHashMap<>();
        causes.forEach((route, cause) -> {
            if (clientOnly && !route.isEmpty()) {
                outcomes.put(
                        route,
                        cause.map(found -> refusal(
                                        List.of(found), clause(found, found.partly ? " on some paths or methods" : "")))
                                .orElseGet(() -> pass("passes")));
            }
        });
        return outcomes;
    }

    Explanation.Outcome overall(String preface) {
        Map<Cause, List<String>> routes = new LinkedHashMap<>();
        causes.forEach((route, cause) -> cause.ifPresent(found ->
                routes.computeIfAbsent(found, first -> new ArrayList<>()).add(route)));
        // Those paths are most likely a route's, and then no request to them is without one.
        if (routes.size() > 1) {
            routes.entrySet()
                    .removeIf(each -> each.getKey().partly && each.getValue().equals(List.of("")));
        }
        if (routes.isEmpty()) {
            return pass(preface + (clientOnly ? "Nothing refuses this client now." : "This request would pass now."));
        }
        return refusal(
                List.copyOf(routes.keySet()),
                routes.entrySet().stream()
                        .limit(MOST_CLAUSES)
                        .map(each -> clause(each.getKey(), placeOf(each.getKey(), each.getValue())) + ".")
                        .collect(Collectors.joining(
                                " It gets ",
                                preface + (clientOnly ? "This client gets " : "This request would get "),
                                "")));
    }

    private String placeOf(Cause cause, List<String> routes) {
        List<String> named = routes.stream().filter(route -> !route.isEmpty()).toList();
        if (routes.size() == causes.size()) {
            return cause.partly ? " on some paths or methods" : "";
        } else if (named.isEmpty()) {
            return " on paths that no route takes";
        }
        return (cause.partly ? " on some paths or methods of" : " on")
                + (named.size() == 1 ? " route " : " routes ")
                + Phrases.list(named);
    }

    private String clause(Cause cause, String where) {
        Rejection rejection = cause.rejection;
        Duration wait = KNOWN_WAITS.contains(rejection.reason()) ? waitOf(rejection) : Duration.ZERO;
        return responses.statusOf(rejection.reason()) + where
                + (wait.isZero() ? "" : " for another " + Phrases.time(wait)) + ": "
                + (cause.beforeLogin ? "logins from its address have failed, and " : "")
                + reasonOf(rejection.reason(), rejection.policy());
    }

    private static Duration waitOf(Rejection rejection) {
        return !rejection.reason().isFinal() && rejection.retryAfter().toSeconds() < ENDLESS_SECONDS
                ? rejection.retryAfter()
                : Duration.ZERO;
    }

    private static Explanation.Outcome pass(String sentence) {
        return new Explanation.Outcome(false, null, List.of(), 0, sentence);
    }

    private Explanation.Outcome refusal(List<Cause> all, String sentence) {
        Rejection first = all.get(0).rejection;
        return new Explanation.Outcome(
                true,
                responses.statusOf(first.reason()),
                all.stream()
                        .flatMap(cause -> cause.rejection.policies().stream())
                        .distinct()
                        .toList(),
                waitOf(first).toSeconds(),
                sentence);
    }

    static String reasonOf(Reason reason, String policy) {
        return switch (reason) {
            case BANNED -> "it is banned";
            case OVER_RATE -> "it is over the rate limit of " + policy;
            case OVER_QUOTA -> "it has used up the quota of " + policy;
            case OVER_IN_FLIGHT -> "it has as many requests in flight as " + policy + " allows";
            case UNKNOWN_CONSUMER -> policy + " needs a consumer, and this one is unknown or has expired";
            case NO_CONSUMER -> policy + " needs an API key or a login";
            case SHED -> "the upstream is at the concurrency limit of " + policy;
            case DIRECTORY_UNREACHABLE -> "the directory cannot be asked, which " + policy + " needs";
            case STORE_UNREACHABLE -> "Redis is unreachable, which " + policy + " needs";
            case NO_PRICE -> policy + " has no price for its model";
            case UNMETERED -> policy + " cannot learn what it would cost";
            case STOPPING -> "the gateway is shutting down";
            case NEVER_FITS -> "its prompt is larger than the whole budget of " + policy;
            case BAD_BODY, BODY_TOO_LARGE, BODY_TOO_SLOW, NO_ROOM_FOR_BODY -> policy + " cannot take its body";
        };
    }
}
