package io.github.headgate.internal.endpoint.history;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.internal.endpoint.view.FleetView;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.endpoint.view.PolicyView;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.logging.RecentRefusals;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts what is wrong now into sentences, the worst first. */
record AttentionFinder(Generations generations, Notices notices) {

    /** Some client is always over its limit, so a smaller share of a policy's requests is no cause for alarm. */
    private static final double NOTABLE_SHARE = 0.05;

    List<Attention> find(GatewayOverview gateway, Map<String, RecentTraffic.Change> traffic, boolean bannedLately) {
        List<Attention> found = new ArrayList<>();
        if (bannedLately) {
            addBan(found);
        }
        addFailures(gateway, found);
        FleetView fleet = FleetView.of(generations);
        if (fleet != null) {
            addFleet(fleet, found);
        }
        traffic.forEach((policy, change) -> addAffected(policy, change, found));
        gateway.policies().forEach((name, policy) -> addFactors(name, policy, found));
        found.sort(Attention.WORST_FIRST);
        return found;
    }

    private void addFailures(GatewayOverview gateway, List<Attention> found) {
        Consumer<String> critical = sentence -> found.add(Attention.ofGateway(Attention.Severity.CRITICAL, sentence));
        Consumer<String> warning = sentence -> found.add(Attention.ofGateway(Attention.Severity.WARNING, sentence));
        if (gateway.redis() != null && !gateway.redis().up()) {
            String meanwhile = switch (generations.current().settings().redis().onFailure()) {
                case LOCAL -> "this instance gives its own share of each shared limit";
                case ALLOW -> "shared limits are not enforced";
                case DENY -> "requests that need it are refused";
            };
            critical.accept("Redis is unreachable, so " + meanwhile + ", and new overrides hold here only: "
                    + gateway.redis().problem());
        }
        if (gateway.redis() != null && gateway.redis().evictsBy() != null) {
            warning.accept("Redis drops keys when it is full, by "
                    + gateway.redis().evictsBy() + ". Set its maxmemory-policy to noeviction.");
        }
        Settings.Client client = generations.current().settings().client();
        if (client.mayHaveUndeclaredProxy()) {
            Optional.ofNullable(notices.undeclaredProxy(client.trustedProxies()))
                    .ifPresent(critical);
        }
        if (gateway.usage() != null && !gateway.usage().up()) {
            long unsaved = gateway.usage().unsaved();
            critical.accept(
                    "Usage is not being saved, and " + (unsaved > 0 ? Phrases.count(unsaved, "count") : "what changes")
                            + " would be lost in a crash: " + gateway.usage().problem());
        }
        if (gateway.events() != null && gateway.events().problem() != null) {
            critical.accept(
                    Phrases.count(gateway.events().waiting(), "usage event") + " cannot be delivered to the receiver: "
                            + gateway.events().problem());
        }
        if (gateway.directory() != null && !gateway.directory().up()) {
            critical.accept(
                    "The consumer directory fails: " + gateway.directory().problem());
        }
        long malformed =
                gateway.directory() == null ? 0 : gateway.directory().lookups().getOrDefault("malformed", 0L);
        if (malformed > 0) {
            warning.accept(
                    "The directory has given " + Phrases.count(malformed, "malformed answer") + ". See the log.");
        }
        if (gateway.errors() > 0) {
            warning.accept("Errors inside Headgate have let " + Phrases.count(gateway.errors(), "request")
                    + " through. See the log.");
        }
        if (gateway.reloadError() != null) {
            warning.accept(
                    "The last reload was refused, so the old configuration still runs. " + gateway.reloadError());
        }
    }

    private void addBan(List<Attention> found) {
        notices.refusals.latest().stream()
                .map(RecentRefusals.Refused::cause)
                .filter(cause -> cause.reason() == Reason.BANNED)
                .limit(1)
                .map(cause -> Objects.requireNonNullElse(cause.consumer(), cause.address()))
                .forEach(client -> found.add(new Attention(
                        Attention.Severity.NOTICE,
                        null,
                        "A ban refuses requests, last from " + client + ".",
                        client,
                        0)));
    }

    private static void addFleet(FleetView fleet, List<Attention> found) {
        if (!fleet.sameConfiguration()) {
            found.add(Attention.ofGateway(
                    Attention.Severity.WARNING, "The instances do not all run the same configuration."));
        }
        if (fleet.problem() != null) {
            found.add(Attention.ofGateway(
                    Attention.Severity.CRITICAL, "Overrides do not reach the other instances: " + fleet.problem()));
        }
        for (FleetView.Instance other : fleet.instances()) {
            double shed = other.perSecond().getOrDefault("shed", 0.0);
            double all = other.perSecond().values().stream()
                    .mapToDouble(Double::doubleValue)
                    .sum();
            if (!other.self() && shed > 0) {
                String sentence = "Instance " + other.name() + " sheds " + Phrases.percent(shed / all)
                        + " of its requests. Its own page says why.";
                found.add(new Attention(Attention.Severity.CRITICAL, null, sentence, null, 0));
            }
            double refused = other.perSecond().getOrDefault("limited", 0.0)
                    + other.perSecond().getOrDefault("banned", 0.0);
            if (!other.self() && refused > 0) {
                String sentence = "Instance " + other.name() + " refuses " + Phrases.percent(refused / all)
                        + " of its requests. Its own page says whose.";
                found.add(new Attention(Attention.Severity.NOTICE, null, sentence, null, 0));
            }
        }
    }

    private void addAffected(String policy, RecentTraffic.Change change, List<Attention> found) {
        Map<AffectedRequests.Group, AffectedRequests.Counts> groups = new HashMap<>();
        // Only shedding is the trouble of one service. The other effects are the policy's.
        change.affected()
                .forEach((group, counts) -> groups.merge(
                        group.effect() == AffectedRequests.Effect.SHED
                                ? group
                                : new AffectedRequests.Group(group.effect(), ""),
                        counts,
                        AttentionFinder::sum));
        groups.forEach((group, counts) -> {
            long requests = group.service().isEmpty()
                    ? change.requests()
                    : change.requestsByService().getOrDefault(group.service(), 0L);
            double share = (double) counts.total() / (double) Math.max(counts.total(), requests);
            String client = mostOf(counts.clients(), counts.total());
            String sentence = describe(policy, group, counts, Phrases.percent(share))
                    + (client == null ? "." : ", mostly from " + client + ".");
            Attention.Severity severity = switch (group.effect()) {
                case SHED, UNAVAILABLE -> Attention.Severity.CRITICAL;
                case LIMITED, WAITED -> share >= NOTABLE_SHARE ? Attention.Severity.WARNING : Attention.Severity.NOTICE;
                case WOULD_REFUSE -> Attention.Severity.NOTICE;
            };
            found.add(new Attention(severity, policy, sentence, client, counts.total()));
        });
    }

    private String describe(String policy, AffectedRequests.Group group, AffectedRequests.Counts counts, String share) {
        int shedStatus = generations.current().settings().response().shedStatus();
        return switch (group.effect()) {
            case SHED -> nameOf(group.service(), counts) + " is full: " + share + " of its requests get " + shedStatus;
            case UNAVAILABLE -> policy + " refuses " + share + " of its requests because it cannot check them";
            case LIMITED -> policy + " refuses " + share + " of its requests";
            case WAITED -> policy + " makes " + share + " of its requests wait";
            case WOULD_REFUSE -> policy + " is a dry run, and would refuse " + share + " of its requests";
        };
    }

    /** A service that has no name but its host and port is better known by its route, with which an endpoint's name starts. */
    private static String nameOf(String service, AffectedRequests.Counts counts) {
        Set<String> routes = counts.endpoints().entrySet().stream()
                .filter(endpoint -> endpoint.getValue() > 0)
                .map(endpoint -> endpoint.getKey().replaceFirst(" \\S+ \\S+$", ""))
                .collect(Collectors.toSet());
        return service.contains(":") && routes.size() == 1 ? routes.iterator().next() : service;
    }

    private static @Nullable String mostOf(Map<String, Long> counts, long total) {
        return counts.entrySet().stream()
                .filter(each -> 2 * each.getValue() > total)
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(null);
    }

    private static AffectedRequests.Counts sum(AffectedRequests.Counts one, AffectedRequests.Counts other) {
        Map<String, Long> clients = new HashMap<>(one.clients());
        other.clients().forEach((client, count) -> clients.merge(client, count, Long::sum));
        return new AffectedRequests.Counts(one.total() + other.total(), clients, Map.of());
    }

    private static void addFactors(String name, PolicyView policy, List<Attention> found) {
        if (policy.dryRunSeconds() != null) {
            String sentence = name + " refuses nobody for another " + time(policy.dryRunSeconds())
                    + ", by an operator's dry run.";
            found.add(new Attention(Attention.Severity.NOTICE, name, sentence, null, 0));
        }
        if (policy.pinnedSeconds() != null) {
            String sentence = name + " is pinned at " + Figures.percent(policy.factor())
                    + " of its rate limits for another " + time(policy.pinnedSeconds()) + ".";
            found.add(new Attention(Attention.Severity.NOTICE, name, sentence, null, 0));
        } else if (policy.services() != null) {
            policy.services().forEach((service, state) -> addFactor(name, service, state, found));
        } else if (policy.reason() != null) {
            addFactor(
                    name,
                    "",
                    new PolicyView.Service(policy.factor(), 0, 0, policy.backoffSeconds(), policy.reason()),
                    found);
        }
    }

    private static void addFactor(String policy, String service, PolicyView.Service state, List<Attention> found) {
        String cut = policy + " gives " + Phrases.percent(state.factor()) + " of its rate limits";
        if (state.backoffSeconds() > 0) {
            String who = service.isEmpty() ? "An upstream" : service;
            String sentence =
                    who + " asked for a pause, so " + cut + " for another " + time(state.backoffSeconds()) + ".";
            found.add(new Attention(Attention.Severity.WARNING, policy, sentence, null, Integer.MAX_VALUE));
        } else if (state.factor() < 1) {
            String sentence = cut + (service.isEmpty() ? "" : " for " + service) + ": " + state.reason() + ".";
            found.add(new Attention(Attention.Severity.WARNING, policy, sentence, null, Integer.MAX_VALUE));
        }
    }

    private static String time(long seconds) {
        return Phrases.time(Duration.ofSeconds(seconds));
    }
}
