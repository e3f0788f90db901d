package io.github.headgate.actuate.internal.lookup;

import io.github.headgate.actuate.internal.view.LimiterView;
import io.github.headgate.actuate.internal.view.Phrases;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.policy.Conditions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.identity.HttpRequestView;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.http.HttpHeaders;

/** Collects every way in which a real request could fare otherwise than its explanation says. */
final class Assumptions {

    private final DescribedRequest described;
    private final GenerationHolder generations;
    private final RequestLocator.Result located;
    private final Set<String> sentences = new LinkedHashSet<>();

    Assumptions(DescribedRequest described, GenerationHolder generations, RequestLocator.Result located) {
        this.described = described;
        this.generations = generations;
        this.located = located;
        noteClient(located.places().get(0).request());
        if (described.isClientOnly()) {
            addIf(
                    located.routes().size() > RequestLocator.MOST_ROUTES,
                    "Only the first " + RequestLocator.MOST_ROUTES
                            + " routes were looked at. Give a path for any other.");
        } else {
            noteRouting(located.places().get(0).route());
        }
        located.places().forEach(place -> Stream.ofNullable(place.route()).forEach(this::noteRoute));
        List<HeadgateProperties.Listener> listeners =
                located.generation().properties().listeners();
        addIf(
                described.host() == null
                        && listeners.stream()
                                .anyMatch(listener -> !listener.hosts().isEmpty()),
                "No host was given, so listeners that name hosts are left out.");
        addIf(
                described.port() == null && listeners.stream().anyMatch(listener -> listener.port() != null),
                "No port was given, so the gateway's main port is assumed.");
    }

    List<String> all() {
        return List.copyOf(sentences);
    }

    private void addIf(boolean holds, String sentence) {
        if (holds) {
            sentences.add(sentence);
        }
    }

    private void noteClient(HttpRequestView request) {
        RunningConfiguration generation = located.generation();
        String consumer = request.valueOf(Selector.CREDENTIAL);
        ClientOverrides clients = generations.overrides().clients;
        addIf(
                clients != null && described.address() == null,
                "No address was given, so bans and boosts of addresses are left out.");
        boolean consumersMatter = !generation.plans().consumers().isEmpty()
                || generation.lookup().consumers().directory() != null
                || (clients != null && clients.nameConsumers());
        if (consumer == null && consumersMatter) {
            noteAnonymous(request);
        }
        addIf(
                request.isLookupFailed(),
                "The directory did not answer, so the consumer's own policies and limits are missing.");
        addIf(
                consumer != null
                        && !request.isLookupFailed()
                        && generation.lookup().consumers().describe(consumer).name() == null,
                "Neither the configuration nor the directory has this consumer, so it is taken for the name of a login.");
    }

    private void noteAnonymous(HttpRequestView request) {
        if (request.apiKeyDigest() != null) {
            sentences.add("Nobody owns the API key, so the client is taken as anonymous.");
        } else if (request.header(HttpHeaders.AUTHORIZATION) != null || request.header(HttpHeaders.COOKIE) != null) {
            sentences.add(
                    "Logins are not checked here, so the client is taken as anonymous. Give the consumer's name.");
        } else {
            sentences.add("No consumer or API key was given, so the client is taken as anonymous.");
        }
    }

    private void noteRouting(@Nullable Route found) {
        if (described.route() != null) {
            return;
        }
        addIf(described.target() == null, "No path was given, so / is assumed.");
        addIf(found == null, "No route matches, so only global and listener policies apply.");
        // The routes after the one that matched make no difference.
        int tried = found == null ? located.routes().size() : located.routes().indexOf(found) + 1;
        List<String> unsure = located.routes().subList(0, tried).stream()
                .filter(route -> !isJudged(route))
                .map(Route::getId)
                .toList();
        addIf(
                !unsure.isEmpty(),
                "Whether the request matches " + Phrases.list(unsure)
                        + " may depend on more than was given. Name the route to be sure.");
    }

    /** The gateway tells what a route's predicates are only in their text, which names each before a colon. */
    private boolean isJudged(Route route) {
        String known =
                "Paths" + (described.method() == null ? "" : "|Methods") + (described.host() == null ? "" : "|Hosts");
        return route.getPredicate()
                .toString()
                // The gateway joins a route's predicates to one of its own, which is always true.
                .replaceAll("\\S*RouteDefinitionRouteLocator\\$\\$Lambda\\S*", "")
                .replaceAll("(" + known + "): \\[.*?](, match trailing slash: \\w+)?|[()&|!\\s]", "")
                .isEmpty();
    }

    private void noteRoute(Route route) {
        addIf(
                !described.isClientOnly()
                        && "forward".equalsIgnoreCase(route.getUri().getScheme()),
                "Route " + route.getId() + " forwards to " + route.getUri().getPath()
                        + ". If a route takes that path, its policies apply too.");
        addIf(
                generations.isMigrated(route.getId()),
                "Route " + route.getId() + " also has a RequestRateLimiter filter, which is not looked at.");
        addIf(
                located.generation().properties().filterOrder() > 0
                        && !route.getFilters().isEmpty(),
                "With this headgate.filter-order, a route's filters may change the request before its policies see it.");
    }

    void noteUseOf(ActivePolicy policy, boolean applies, RequestLocator.Located place) {
        noteConditions(policy, policy.options().when(), place.request());
        noteConditions(policy, policy.options().unless(), place.request());
        if (!applies) {
            return;
        }
        policy.keySelectors().stream()
                .flatMap(List::stream)
                .map(ExtendedSelectors::plain)
                .forEach(selector -> noteSelector(policy, selector, place.request()));
        if (policy.requiresConsumer() && place.request().valueOf(Selector.CREDENTIAL) == null) {
            noteAnonymous(place.request());
        }
        StagedPolicy staged = policy.staged();
        addIf(
                staged != null && staged.meters,
                policy.name() + " counts tokens, so a large request may be refused while some are left.");
        addIf(
                staged != null
                        && staged.inFlight.stream()
                                .anyMatch(limit -> !limit.options().maxWait().isZero()),
                policy.name()
                        + " lets a request wait for a place in flight, and refuses it if none comes free in time.");
        String service = place.request().placement().service();
        if (policy.options().concurrency() != null && !service.isEmpty()) {
            LimiterView limiter = LimiterView.of(
                    located.generation().core().policy(policy.name()).orElseThrow(), service);
            addIf(
                    (limiter.limiting() && limiter.inFlight() > 0)
                            || !limiter.atFault().isEmpty(),
                    "Whether " + policy.name() + " sheds a request depends on the others in flight to " + service
                            + " at that moment.");
        }
        noteStore(policy);
    }

    private void noteConditions(ActivePolicy policy, Conditions conditions, HttpRequestView request) {
        String has = policy.name() + " has a condition on ";
        if (!described.isClientOnly()) {
            addIf(!conditions.paths().isEmpty() && described.target() == null, has + "the path, and / is assumed.");
            addIf(
                    !conditions.methods().isEmpty() && described.method() == null,
                    has + "the method, and GET is assumed.");
        }
        addIf(!conditions.cidrs().isEmpty() && described.address() == null, has + "the address, and none was given.");
        conditions
                .headers()
                .keySet()
                .forEach(name -> addIf(
                        request.header(name) == null, has + "the header " + name + ", which is taken as absent."));
        addIf(
                !conditions.claims().isEmpty() && described.identity().claims().isEmpty(),
                has + "claims, and none was given.");
        addIf(
                !conditions.authorities().isEmpty()
                        && described.identity().authorities().isEmpty(),
                has + "authorities, and none was given.");
        if ((conditions.authenticated() != null || !conditions.consumers().isEmpty())
                && request.valueOf(Selector.CREDENTIAL) == null) {
            noteAnonymous(request);
        }
    }

    private void noteSelector(ActivePolicy policy, Selector selector, HttpRequestView request) {
        String counts = policy.name() + " counts by " + ExtendedSelectors.label(selector);
        addIf(selector.equals(Selector.METHOD) && described.method() == null, counts + ", and GET is assumed.");
        addIf(selector.kind() == Selector.Kind.RESOLVER, counts + ", which saw only what was given, and no login.");
        if (request.valueOf(selector) != null) {
            return;
        }
        addIf(
                described.address() == null,
                "No address was given, so keys by address are those of a stranger, " + DescribedRequest.ANY_ADDRESS
                        + ".");
        if (selector.equals(Selector.CREDENTIAL)) {
            noteAnonymous(request);
        } else if (ExtendedSelectors.bodyField(selector) != null) {
            sentences.add(counts + ", and bodies are not looked at, so the address stands in for it.");
        } else if (!selector.equals(Selector.IP)) {
            sentences.add(counts + ", which was not given, so the address stands in for it.");
        }
    }

    private void noteStore(ActivePolicy policy) {
        RemoteStore.Status store = generations.storeStatus();
        if (store == null) {
            return;
        }
        addIf(
                store.problem() != null && policy.stores().contains(Store.REDIS),
                "Redis is unreachable, so these are this instance's figures, and headgate.redis.on-failure decides.");
        addIf(
                store.instances() > 1 && policy.stores().contains(Store.LOCAL),
                policy.name() + " counts on each instance apart, and these are this one's figures.");
    }
}
