package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One service's concurrency limit as the endpoint shows it. Where each instance has a limiter, the figures are theirs
 * together.
 *
 * @param limiting false while {@code capacity} sees no reason to limit; {@code limit} is then {@code max-limit}
 * @param shedding whether the overload has lasted, so that most of the excess is refused without a wait
 * @param atFault the endpoints and clients that are being held back
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LimiterView(
        int limit,
        int inFlight,
        String reason,
        boolean limiting,
        int waiting,
        double maxWaitMs,
        boolean shedding,
        List<Group> atFault,
        @Nullable Map<String, LimiterView> instances) {

    /** {@code kind} is "endpoint", "client" or "instance". */
    public record Group(String kind, String name, int inFlight, String reason) {}

    public static LimiterView of(ActivePolicy policy, String service) {

        LimiterView own = of(policy.limiterFor(service).snapshot());
        Map<String, LimiterView> instances = new LinkedHashMap<>();
        policy.instanceSnapshots(service).forEach((name, snapshot) -> instances.put(name, of(snapshot)));
        return instances.isEmpty()
                ? own
                : together(
                        own,
                        instances,
                        Objects.requireNonNull(policy.options().concurrency()).maxLimit());
    }

    private static LimiterView of(LimiterSnapshot snapshot) {
        return new LimiterView(
                snapshot.limit(),
                snapshot.inFlight(),
                snapshot.reason(),
                snapshot.limiting(),
                snapshot.waiting(),
                snapshot.maxWaitNanos() / 1e6,
                snapshot.shedding(),
                snapshot.groups().stream()
                        .map(group -> new Group(
                                group.kind().name().toLowerCase(Locale.ROOT),
                                group.label().get(),
                                group.inFlight(),
                                group.reason()))
                        .toList(),
                null);
    }

    private static LimiterView together(LimiterView service, Map<String, LimiterView> instances, int maxLimit) {
        Collection<LimiterView> all = instances.values();
        long limiting = all.stream().filter(LimiterView::limiting).count();
        // An instance is at fault if it alone is in trouble. If all are, the service is simply full.
        boolean someAreWell = limiting < all.size();
        Map<String, Group> atFault = new LinkedHashMap<>();
        instances.forEach((name, instance) -> {
            if (instance.limiting && someAreWell) {
                atFault.put(name, new Group("instance", name, instance.inFlight, instance.reason));
            }
            instance.atFault.forEach(group -> atFault.merge(
                    group.kind + group.name,
                    group,
                    (one, other) -> new Group(one.kind, one.name, one.inFlight + other.inFlight, one.reason)));
        });
        // A request that waits for an instance already holds the service's permit.
        int waiting = all.stream().mapToInt(LimiterView::waiting).sum();
        LimiterView tightest = Collections.min(all, Comparator.comparingInt(LimiterView::limit));
        return new LimiterView(
                (int) Math.min(
                        maxLimit, all.stream().mapToLong(LimiterView::limit).sum()),
                Math.max(0, service.inFlight - waiting),
                limiting == 0 || !someAreWell
                        ? tightest.reason
                        : limiting + " of " + all.size() + " instances are limited",
                !someAreWell,
                waiting,
                all.stream().mapToDouble(LimiterView::maxWaitMs).max().orElseThrow(),
                all.stream().anyMatch(LimiterView::shedding),
                List.copyOf(atFault.values()),
                instances);
    }
}
