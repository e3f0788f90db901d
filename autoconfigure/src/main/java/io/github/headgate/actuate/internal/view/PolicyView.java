package io.github.headgate.actuate.internal.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.adaptive.FactorState;
import io.github.headgate.core.admission.Counts;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.admission.Snapshot;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Scope;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        @Nullable Integer waiting,
        @Nullable Long estimatedCharges,
        @Nullable TrialView trial,
        @Nullable List<AffectedView> clients,
        @Nullable List<AffectedView> endpoints) {

    public record Service(double factor, double errorRate, double latencyMs, long backoffSeconds, String reason) {}

    public static PolicyView of(PolicyHandle handle, boolean withKeys) {
        Snapshot snapshot = handle.snapshot();
        Counts counts = snapshot.counts();
        Snapshot.Pin pin = snapshot.pin();
        AdaptiveOptions adaptive = handle.policy().adaptive();
        Map<String, Service> services = new LinkedHashMap<>();
        snapshot.factors().forEach((name, state) -> services.put(name, service(state, pin)));
        Service lowest = services.values().stream()
                .min(Comparator.comparingDouble(Service::factor))
                .orElseGet(() -> service(
                        new FactorState(adaptive == null ? 1 : adaptive.clamp(1), 0, 0, Duration.ZERO, ""), pin));
        Map<String, LimiterView> limiters = new LinkedHashMap<>();
        snapshot.limiters()
                .forEach((service, state) -> limiters.put(
                        service.isEmpty() ? handle.limiterName() : service, LimiterView.of(handle, service)));
        boolean suspended = !snapshot.suspendedFor().isZero();
        ActivePolicy active = Facades.unwrap(handle);
        return new PolicyView(
                handle.policy().dryRun() || suspended,
                snapshot.liveKeys(),
                snapshot.evictions(),
                snapshot.untracked(),
                counts.allowed(),
                counts.limited(),
                counts.shed(),
                counts.wouldReject(),
                lowest.factor(),
                lowest.errorRate(),
                lowest.latencyMs(),
                lowest.backoffSeconds(),
                lowest.reason().isEmpty() ? null : lowest.reason(),
                adaptive == null ? null : adaptive.errorThreshold(),
                adaptive == null ? null : adaptive.latencyThreshold().toNanos() / 1e6,
                adaptive != null && adaptive.scope() == Scope.SERVICE ? services : null,
                limiters,
                suspended ? seconds(snapshot.suspendedFor()) : null,
                pin == null ? null : seconds(pin.left()),
                withKeys
                        ? KeyView.all(Facades.unwrap(handle.budgets())
                                .sample(service ->
                                        services.containsKey(service) ? handle.factorFor(service) : lowest.factor()))
                        : null,
                QuotaView.all(handle, withKeys),
                active.staged() == null ? null : active.state().waiting.get(),
                active.staged() == null ? null : active.state().estimated.sum(),
                handle.runsDry() ? TrialView.of(active) : null,
                withKeys ? AffectedView.all(active, AffectedRequests.Counts::clients) : null,
                withKeys ? AffectedView.all(active, AffectedRequests.Counts::endpoints) : null);
    }

    private static Service service(FactorState state, Snapshot.@Nullable Pin pin) {
        return new Service(
                pin == null ? state.factor() : pin.factor(),
                state.errorRate(),
                state.latencyMs(),
                seconds(state.backoff()),
                pin == null ? state.reason() : "pinned by an operator");
    }

    /** Rounded up, as in {@code Retry-After}. */
    public static long seconds(Duration time) {
        return time.plusNanos(999_999_999).toSeconds();
    }
}
