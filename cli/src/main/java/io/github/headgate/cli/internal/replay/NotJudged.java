package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.routing.DeclaredRoute;
import io.github.headgate.internal.settings.Settings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Lists what a configuration depends on that the logs do not tell, and what the replay took in its place. */
final class NotJudged {

    private final GatewayConfig config;
    private final Settings settings;

    private final LogCoverage log;
    private final boolean hostGiven;

    /** Each sentence, with the policies or routes that it is true of. A thousand alike then take one line. */
    private final Map<String, Set<String>> sentences = new LinkedHashMap<>();

    NotJudged(GatewayConfig config, LogCoverage log, boolean hostGiven) {
        this.config = config;
        this.settings = config.settings();

        this.log = log;
        this.hostGiven = hostGiven;
    }

    List<String> after(OfflineGateway gateway, Tally tally) {
        for (Policy policy : settings.policySet().policies()) {
            noteLimits(policy);
            noteCharges(policy);
            noteRequestFields(policy);
            noteIdentity(policy);
        }
        config.routes().forEach(this::noteRoute);
        noteGateway();
        noteRequests(gateway);
        gateway.policiesOutOfRoom()
                .forEach(policy -> add(
                        true,
                        "Some requests were limited by their address, because headgate.max-keys or the heap left no room for their keys",
                        policy));
        add(
                tally.incomplete,
                "The totals of requests are exact, but only " + Text.number(ReplayResult.MOST_COUNTED)
                        + " clients are counted and " + Text.number(Tally.MOST_LISTED)
                        + " keys listed, and a key's requests may be too few");
        return sentences.entrySet().stream()
                .map(each ->
                        each.getKey() + (each.getValue().isEmpty() ? "." : ": " + Phrases.list(each.getValue()) + "."))
                .toList();
    }

    private void add(boolean holds, String sentence, String... names) {
        if (holds) {
            sentences.computeIfAbsent(sentence, absent -> new LinkedHashSet<>()).addAll(List.of(names));
        }
    }

    private void noteLimits(Policy policy) {
        String name = policy.name();
        add(
                policy.concurrency() != null,
                "Limits on concurrency are left out, because they depend on the upstream",
                name);
        add(
                policy.adaptive() != null,
                "Adaptive rates stay at their full value, because they depend on the upstream",
                name);
        add(
                !policy.inFlight().isEmpty(),
                "In-flight limits are left out, because a log does not tell which requests overlapped",
                name);
        add(!policy.quotas().isEmpty(), "Quotas start from nothing at the first request", name);
    }

    private void noteCharges(Policy policy) {
        policy.keyedLimits().map(KeyedLimit::charge).filter(Objects::nonNull).forEach(charge -> {
            boolean judged = charge.price() == null;
            add(
                    !judged,
                    "Limits that charge tokens, money or a cost-field are left out, because a log has no response bodies",
                    policy.name());
            add(
                    judged && charge.costHeader() != null,
                    "Each request is charged the plain cost, because a log has no cost-header",
                    policy.name());
            add(
                    !charge.statuses().isEmpty() && log.withoutStatus > 0,
                    "Charges by status leave out " + requests(log.withoutStatus) + ", for lack of one",
                    policy.name());
        });
    }

    private void noteRequestFields(Policy policy) {
        LogNeeds.selectorsOf(policy)
                .filter(selector -> selector.kind() == Selector.Kind.CLAIM
                        || selector.kind() == Selector.Kind.RESOLVER
                        || selector.bodyField() != null)
                .forEach(selector -> add(
                        true, "A log has no " + selector.label() + ", so the address stands in for it", policy.name()));
        LogNeeds.headersOf(policy)
                .forEach(header -> add(
                        !log.hasHeader(header),
                        "No line has the header " + header
                                + ", so it is taken as absent; name its column with --column header:" + header
                                + "=NAME",
                        policy.name()));
    }

    private void noteIdentity(Policy policy) {
        for (Conditions conditions : List.of(policy.when(), policy.unless())) {
            add(
                    !conditions.claims().isEmpty() || !conditions.authorities().isEmpty(),
                    "A log has no claims or authorities, so conditions on them never hold",
                    policy.name());
            add(!conditions.body().isEmpty(), "A log has no bodies, so conditions on them never hold", policy.name());
        }
        if (!log.namesConsumers(settings)) {
            add(policy.requireConsumer(), "No line names a user, so require-consumer is left out", policy.name());
            boolean tellsConsumersApart = policy.when().testConsumer()
                    || policy.unless().testConsumer()
                    || policy.selectors()
                            .anyMatch(selector ->
                                    selector.kind().namesConsumer() || selector.kind() == Selector.Kind.CLAIM);
            add(
                    tellsConsumersApart,
                    "No line names a user, so every client is anonymous, and counted by its address",
                    policy.name());
        }
    }

    private void noteRoute(DeclaredRoute declared) {
        String id = declared.route().id();
        declared.otherPredicates()
                .forEach(predicate -> add(true, "The predicate " + predicate + " is taken to hold", id));
        add(
                !declared.hosts().isEmpty() && lacksHost(),
                "The predicate Host is taken to hold for " + requests(log.withoutHost)
                        + " with no host, unless --host gives one",
                id);
        add(
                "forward".equalsIgnoreCase(declared.route().uri().getScheme()),
                "A request that is forwarded does not meet the policies of a second route",
                id);
        add(declared.filters().contains("RequestRateLimiter"), "RequestRateLimiter filters are left out", id);
        add(
                settings.filterOrder() > 0 && !declared.filters().isEmpty(),
                "With this headgate.filter-order, filters may change a request before its policies see it",
                id);
    }

    private void noteGateway() {
        config.leftOut().forEach(what -> add(true, "What only the build or a server has is left out", what));
        add(
                config.routes().isEmpty(),
                "The files declare no routes, so all requests are taken to be for one, which has no policies of its own");
        add(config.hasDirectory(), "The directory is not asked, so consumers have only what the files give them");
        add(
                !settings.consumers().isEmpty() && !log.namesConsumers(settings),
                "No line names a user or has an API key, so no request meets a consumer's own policies");
        add(
                !settings.client().trustedProxies().isEmpty()
                        && !log.hasHeader(settings.client().addressHeader()),
                "No line has the header " + settings.client().addressHeader()
                        + ", so each address is taken for the client's own");
        for (Settings.Listener listener : settings.listeners()) {
            add(listener.port() != null, "Every request is taken to have come to server.port", listener.name());
            add(
                    !listener.hosts().isEmpty() && lacksHost(),
                    "Listeners that name hosts miss " + requests(log.withoutHost)
                            + " with no host, unless --host gives one",
                    listener.name());
        }
    }

    private void noteRequests(OfflineGateway gateway) {
        add(log.withoutMethod > 0, "GET is assumed for " + requests(log.withoutMethod) + " with no method");
        add(log.withoutPath > 0, "The path / is assumed for " + requests(log.withoutPath) + " with none");
        add(
                log.options > 0,
                "A gateway exempts CORS preflights, but they are not told apart among " + requests(log.options)
                        + " with the method OPTIONS");
        add(
                gateway.named > 0,
                "A name stands in for the IP address of " + requests(gateway.named)
                        + ". Each name is one client, in no network");
        add(
                gateway.router.unrouted > 0,
                "Only global and listener policies apply to " + requests(gateway.router.unrouted)
                        + " that no route matches");
        gateway.router.exempt.forEach((exemption, count) ->
                add(true, "No policy applies to " + requests(count) + " " + exemption.explanation));
    }

    private boolean lacksHost() {
        return log.withoutHost > 0 && !hostGiven;
    }

    private static String requests(long count) {
        return Phrases.count(count, "request");
    }
}
