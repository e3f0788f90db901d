package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.adaptive.FactorState;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Places;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One policy as the endpoint shows it. With a factor for each service, the top-level figures are the lowest one's. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PolicyView(
        boolean dryRun,
        long liveKeys,
        long evictions,
        long untracked,
        long allowed,
        long limited,
        long shed,
        long wouldReject,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> refusedFor,
        double factor,
        double errorRate,
        double latencyMs,
        long backoffSeconds,
        @Nullable String reason,
        @Nullable Double errorThreshold,
        @Nullable Double latencyThresholdMs,
        @Nullable Map<String, Service> services,
        Map<String, LimiterView> concurrency,
        @Nullable Long dryRunSeconds,
        @Nullable Long pinnedSeconds,
        @Nullable List<KeyView> keys,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<QuotaView> quotas,
        @Nullable Integer inFlight,
        @Nullable List<Places.Key> inFlightKeys,
        @Nullable Integer waiting,
        @Nullable Long estimatedCharges,
        @Nullable TrialView trial,
        @Nullable List<AffectedView> clients,
        @Nullable List<AffectedView> endpoints) {

    public record Service(double factor, double errorRate, double latencyMs, long backoffSeconds, String reason) {}

    /** With no keys of quotas, since those take a pass over the usage report. */
    public static PolicyView of(ActivePolicy policy, boolean withKeys) {
        return of(policy, withKeys, quota -> null);
    }

    public static PolicyView whole(ActivePolicy policy, Customers customers) {
        return of(policy, true, quota -> customers.closestTo(quota.options().name(), policy.name()));
    }

    private static PolicyView of(
            ActivePolicy policy,
            boolean withKeys,
            Function<ActiveQuota, @Nullable List<QuotaView.KeyUsage>> keysOfQuota) {
        KeyInspector keys = policy.keys();
        Counts counts = policy.counts();
        ActivePolicy.Pin pin = policy.pinInForce();
        AdaptiveOptions adaptive = policy.options().adaptive();
        Map<String, Service> services = new LinkedHashMap<>();
        policy.factorStates().forEach((name, state) -> services.put(name, service(state, pin)));
        Service lowest = services.values().stream()
                .min(Comparator.comparingDouble(Service::factor))
                .orElseGet(() -> service(
                        new FactorState(adaptive == null ? 1 : adaptive.clamp(1), 0, 0, Duration.ZERO, ""), pin));
        Map<String, LimiterView> limiters = new LinkedHashMap<>();
        policy.limiterSnapshots()
                .keySet()
                .forEach(service -> limiters.put(
                        service.isEmpty() ? policy.limiterName() : service, LimiterView.of(policy, service)));
        Map<String, Long> refusedFor = new TreeMap<>();
        policy.state().refused.forEach((cause, count) -> refusedFor.put(cause.label(), count.sum()));
        boolean hasPlaces = !policy.inFlight().isEmpty();
        Duration suspended = policy.suspendedFor();
        boolean waitsOrEstimates = waitsOrEstimates(policy.options());
        return new PolicyView(
                policy.isDryRun(),
                keys.liveKeys(),
                keys.evictions(),
                keys.untracked(),
                counts.allowed(),
                counts.limited(),
                counts.shed(),
                counts.wouldReject(),
                refusedFor,
                lowest.factor(),
                lowest.errorRate(),
                lowest.latencyMs(),
                lowest.backoffSeconds(),
                lowest.reason().isEmpty() ? null : lowest.reason(),
                adaptive == null ? null : adaptive.errorThreshold(),
                adaptive == null ? null : adaptive.latencyThreshold().toNanos() / 1e6,
                adaptive != null && adaptive.scope() == Scope.SERVICE ? services : null,
                limiters,
                suspended.isZero() ? null : Phrases.seconds(suspended),
                pin == null ? null : Phrases.seconds(pin.left()),
                withKeys
                        ? KeyView.all(keys.sample(
                                service -> services.containsKey(service) ? policy.factorFor(service) : lowest.factor()))
                        : null,
                policy.quotas().stream()
                        .map(quota -> QuotaView.of(quota, keysOfQuota.apply(quota)))
                        .toList(),
                hasPlaces ? policy.state().inFlight.get() : null,
                hasPlaces && withKeys
                        ? policy.inFlight().stream()
                                .flatMap(limit -> policy.placesOf(limit).busiest().stream())
                                .toList()
                        : null,
                waitsOrEstimates ? policy.state().waiting.get() : null,
                waitsOrEstimates ? policy.state().estimated.sum() : null,
                policy.isDryRun() ? TrialView.of(policy) : null,
                withKeys ? AffectedView.all(policy, AffectedRequests.Counts::clients) : null,
                withKeys ? AffectedView.all(policy, AffectedRequests.Counts::endpoints) : null);
    }

    /** Whether the policy shows how many requests wait, and how many were charged an estimate. */
    public static boolean waitsOrEstimates(Policy policy) {
        return !policy.inFlight().isEmpty()
                || policy.rateLimits().stream().anyMatch(rule -> !rule.maxWait().isZero())
                || policy.keyedLimits().anyMatch(limit -> limit.price() != null)
                || policy.selectors().anyMatch(selector -> selector.bodyField() != null);
    }

    private static Service service(FactorState state, ActivePolicy.@Nullable Pin pin) {
        return new Service(
                pin == null ? state.factor() : pin.factor(),
                state.errorRate(),
                state.latencyMs(),
                Phrases.seconds(state.backoff()),
                pin == null ? state.reason() : "pinned by an operator");
    }
}
