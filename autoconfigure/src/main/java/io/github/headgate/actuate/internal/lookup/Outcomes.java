package io.github.headgate.actuate.internal.lookup;

import io.github.headgate.actuate.internal.view.Phrases;
import io.github.headgate.actuate.internal.view.PolicyView;
import io.github.headgate.core.internal.pipeline.Forecast;
import java.util.List;
import java.util.Map;

/** Puts forecasts into words. */
final class Outcomes {

    private Outcomes() {}

    /** @param refusals with the ids of the routes that each is for */
    static Explanation.Outcome of(
            Map<Forecast, List<String>> refusals, RequestLocator.Result located, boolean clientOnly) {
        if (refusals.isEmpty()) {
            return new Explanation.Outcome(
                    false,
                    null,
                    List.of(),
                    0,
                    clientOnly ? "Nothing refuses this client now." : "This request would pass now.");
        }
        Forecast first = refusals.keySet().iterator().next();
        List<String> routes = refusals.values().stream().flatMap(List::stream).toList();
        List<String> named = routes.stream().filter(route -> !route.isEmpty()).toList();
        String where = !clientOnly || routes.size() == located.places().size() || named.isEmpty()
                ? ""
                : (named.size() == 1 ? " on route " : " on routes ") + Phrases.list(named);
        int status = located.generation().pipeline().responses().statusOf(first.state());
        String wait = first.retryAfter().isZero() ? "" : " for another " + Phrases.time(first.retryAfter());
        return new Explanation.Outcome(
                true,
                status,
                refusals.keySet().stream()
                        .flatMap(forecast -> forecast.policies().stream())
                        .distinct()
                        .toList(),
                PolicyView.seconds(first.retryAfter()),
                (clientOnly ? "This client gets " : "This request would get ") + status + where + wait + ": "
                        + reasonOf(first) + ".");
    }

    private static String reasonOf(Forecast refusal) {
        String policy = refusal.policies().get(0);
        return switch (refusal.state()) {
            case BANNED -> "it is banned";
            case LIMITED -> "it is over the rate limit of " + policy;
            case OVER_QUOTA -> "it has used up the quota of " + policy;
            case OVER_IN_FLIGHT -> "it has as many requests in flight as " + policy + " allows";
            case NO_CONSUMER -> policy + " needs an API key or a login";
            case SHED -> "the upstream is at the concurrency limit of " + policy;
            default -> "the directory cannot be asked, which " + policy + " needs";
        };
    }
}
