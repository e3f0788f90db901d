package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.endpoint.view.LimiterView;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.IpAddresses;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.settings.Settings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Collects every way in which a real request could fare otherwise than its explanation says. */
final class Assumptions {

    private final DescribedRequest described;
    private final Generations generations;
    private final RequestLocator.Result located;
    private final Set<String> sentences = new LinkedHashSet<>();

    Assumptions(DescribedRequest described, Generations generations, RequestLocator.Result located) {
        this.described = described;
        this.generations = generations;
        this.located = located;
        noteClient(located.places().get(0).request());
        if (described.isClientOnly()) {
            addIf(
                    located.routeCount() > RequestLocator.MOST_ROUTES,
                    "Only the first " + RequestLocator.MOST_ROUTES
                            + " routes were looked at. Give a path for any other.");
        } else {
            noteRouting(located.places().get(0).route());
        }
        located.places().forEach(this::noteRoute);
        List<Settings.Listener> listeners = located.generation().settings().listeners();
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
        Generation generation = located.generation();
        String consumer = request.valueOf(Selector.CREDENTIAL);
        ClientOverrides clients = generations.state().overrides().clients;
        addIf(
                clients != null && described.address() == null,
                "No address was given, so bans and boosts of addresses are left out.");
        Settings.Client client = generation.settings().client();
        addIf(
                client.trustedProxies().isEmpty() && described.hasHeader(client.addressHeader()),
                "No proxy is trusted, so " + client.addressHeader()
                        + " is not believed, and the connection's address counts.");
        boolean consumersMatter = !generation.settings().consumers().isEmpty()
                || generation.consumers().directory() != null
                || (clients != null && clients.nameConsumers());
        if (consumer == null && consumersMatter) {
            noteAnonymous(request);
        }
        addIf(
                request.isLookupFailed(),
                "The directory did not answer, so the consumer's own policies and limits are missing.");
        DirectoryCache directory = generation.consumers().directory();
        String name = request.consumer().name();
        addIf(
                consumer != null && name == null && directory == null,
                "The configuration does not have this consumer, so it is taken for the name of a login.");
        addIf(
                name != null
                        && directory != null
                        && !generation.consumers().inFile().containsKey(name)
                        && !directory.isCached(name),
                "This instance has not seen the consumer since it started, so its plan is the directory's last answer. Paste a request with its key to ask afresh.");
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

    private void noteRouting(@Nullable RouteFacts found) {
        if (described.route() != null) {
            return;
        }
        addIf(described.target() == null, "No path was given, so / is assumed.");
        addIf(found == null, "No route matches, so only global and listener policies apply.");
        List<String> unsure = located.unsureRoutes();
        addIf(
                !unsure.isEmpty(),
                "Whether the request matches " + Phrases.list(unsure)
                        + " may depend on more than was given. Name the route to be sure.");
    }

    private void noteRoute(RequestLocator.Located place) {
        RouteFacts route = place.route();
        if (route == null) {
            return;
        }
        addIf(
                !described.isClientOnly()
                        && "forward".equalsIgnoreCase(route.uri().getScheme()),
                "Route " + route.id() + " forwards to " + route.uri().getPath()
                        + ". If a route takes that path, its policies apply too.");
        addIf(
                generations.isMigrated(route.id()),
                "Route " + route.id() + " also has a RequestRateLimiter filter, which is not looked at.");
        addIf(
                located.generation().settings().filterOrder() > 0 && place.routeHasFilters(),
                "With this headgate.filter-order, a route's filters may change the request before its policies see it.");
    }

    void noteUseOf(ActivePolicy policy, boolean applies, RequestLocator.Located place) {
        noteConditions(policy, policy.options().when(), place.request());
        noteConditions(policy, policy.options().unless(), place.request());
        if (!applies) {
            return;
        }
        Policy options = policy.options();
        options.keyedLimits()
                .flatMap(limit -> limit.selectors().stream())
                .map(Selector::plain)
                .forEach(selector -> noteSelector(policy, selector, place.request()));
        if (options.requireConsumer() && place.request().valueOf(Selector.CREDENTIAL) == null) {
            noteAnonymous(place.request());
        }

        addIf(
                described.body() == null && options.keyedLimits().anyMatch(limit -> limit.price() != null),
                policy.name()
                        + " counts tokens, so a large request may be refused while some are left. Paste it with its body.");
        addIf(
                options.inFlight().stream().anyMatch(limit -> !limit.maxWait().isZero()),
                policy.name()
                        + " lets a request wait for a place in flight, and refuses it if none comes free in time.");
        String service = place.request().placement().service();
        if (policy.options().concurrency() != null && !service.isEmpty()) {
            LimiterView limiter = LimiterView.of(policy, service);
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
        addIf(!conditions.body().isEmpty() && described.body() == null, has + "the body, and none was given.");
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
        String counts = policy.name() + " counts by " + selector.label();
        addIf(selector.equals(Selector.METHOD) && described.method() == null, counts + ", and GET is assumed.");
        addIf(selector.kind() == Selector.Kind.RESOLVER, counts + ", which saw only what was given, and no login.");
        if (request.valueOf(selector) != null) {
            return;
        }
        addIf(
                described.address() == null,
                "No address was given, so keys by address are those of a stranger, "
                        + IpAddresses.STRANGER.getHostAddress() + ".");
        if (selector.kind().namesConsumer()) {
            noteAnonymous(request);
        } else if (!selector.equals(Selector.IP)) {
            sentences.add(counts + ", which was not given, so the address stands in for it.");
        }
    }

    private void noteStore(ActivePolicy policy) {
        FleetStore.Status store = generations.storeStatus();
        if (store == null) {
            return;
        }
        addIf(
                store.problem() != null && policy.options().isShared(),
                "Redis is unreachable, so these are this instance's figures, and headgate.redis.on-failure decides.");
        addIf(
                store.instances() > 1 && policy.options().keyedLimits().anyMatch(limit -> limit.store() == Store.LOCAL),
                policy.name() + " counts on each instance apart, and these are this one's figures.");
    }
}
