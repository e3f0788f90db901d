package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.internal.endpoint.view.Phrases;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts forecasts into words. */
final class Outcomes {

    /** For any other reason, nobody can tell how long it lasts. */
    private static final Set<Reason> KNOWN_WAITS = Set.of(Reason.BANNED, Reason.OVER_RATE, Reason.OVER_QUOTA);

    /** Only a lifetime quota is further off than this century. */
    private static final long ENDLESS_SECONDS = 100 * CalendarUnit.YEAR.longestSeconds();

    private Outcomes() {}

    /** @param refusals with the ids of the routes that each is for */
    static Explanation.Outcome of(
            Map<Rejection, List<String>> refusals, RequestLocator.Result located, boolean clientOnly) {
        if (refusals.isEmpty()) {
            return new Explanation.Outcome(
                    false,
                    null,
                    List.of(),
                    0,
                    clientOnly ? "Nothing refuses this client now." : "This request would pass now.");
        }
        Rejection first = refusals.keySet().iterator().next();
        List<String> routes = refusals.values().stream().flatMap(List::stream).toList();
        List<String> named = routes.stream().filter(route -> !route.isEmpty()).toList();
        String where = !clientOnly || routes.size() == located.places().size() || named.isEmpty()
                ? ""
                : (named.size() == 1 ? " on route " : " on routes ") + Phrases.list(named);
        int status = located.generation().responses().statusOf(first.reason());
        Duration retryAfter =
                KNOWN_WAITS.contains(first.reason()) && first.retryAfter().toSeconds() < ENDLESS_SECONDS
                        ? first.retryAfter()
                        : Duration.ZERO;
        String wait = retryAfter.isZero() ? "" : " for another " + Phrases.time(retryAfter);
        return new Explanation.Outcome(
                true,
                status,
                refusals.keySet().stream()
                        .flatMap(refusal -> refusal.policies().stream())
                        .distinct()
                        .toList(),
                retryAfter.toSeconds(),
                (clientOnly ? "This client gets " : "This request would get ") + status + where + wait + ": "
                        + reasonOf(first.reason(), first.policy()) + ".");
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
