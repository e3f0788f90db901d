package io.github.headgate.internal.endpoint;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.internal.endpoint.view.FleetView;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.endpoint.view.LimiterView;
import io.github.headgate.internal.endpoint.view.PolicyView;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.usage.UsageEvents;
import io.github.headgate.spi.Verdict;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a registry's meters in step with the policies and services. All but that of tokens only read, so requests pay nothing. */
public final class HeadgateMeters implements MeterBinder {

    private record Id(String name, Tags tags, boolean counter) {}

    private static final Map<String, ToDoubleFunction<LimiterView>> LIMITER_GAUGES = Map.of(
            "limit",
            LimiterView::limit,
            "inflight",
            LimiterView::inFlight,
            "waiting",
            LimiterView::waiting,
            "limiting",
            view -> view.limiting() ? 1 : 0);

    private final Generations generations;
    private final Notices notices;
    private final Map<MeterRegistry, Map<Id, Meter>> registered = new HashMap<>();
    private volatile Map<Id, DoubleSupplier> readers = Map.of();

    public HeadgateMeters(Generations generations, Notices notices) {
        this.generations = generations;
        this.notices = notices;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        generations.watch(() -> update(registry));
        generations.state().onTokens((model, tokens) -> {
            recordTokens(registry, model, "input", tokens.input());
            recordTokens(registry, model, "output", tokens.output());
        });
    }

    /** Under the names of OpenTelemetry's conventions for generative AI. */
    private static void recordTokens(MeterRegistry registry, String model, String type, long tokens) {
        DistributionSummary.builder("gen_ai.client.token.usage")
                .description("Tokens of a call to a model, as its provider counted them")
                .tag("gen_ai.request.model", model)
                .tag("gen_ai.token.type", type)
                .register(registry)
                .record((double) tokens);
    }

    private synchronized void update(MeterRegistry registry) {
        Map<Id, DoubleSupplier> wanted = new HashMap<>();
        generations.policies().forEach(policy -> describe(policy, wanted));
        describeGateway(wanted);
        describePlans(wanted);
        readers = wanted;
        Map<Id, Meter> meters = registered.computeIfAbsent(registry, fresh -> new HashMap<>());
        for (Id id : List.copyOf(meters.keySet())) {
            if (!wanted.containsKey(id)) {
                registry.remove(Objects.requireNonNull(meters.remove(id)));
            }
        }
        wanted.keySet().forEach(id -> meters.computeIfAbsent(id, absent -> register(id, registry)));
    }

    private Meter register(Id id, MeterRegistry registry) {
        ToDoubleFunction<HeadgateMeters> read =
                self -> self.readers.getOrDefault(id, () -> 0).getAsDouble();
        return id.counter()
                ? FunctionCounter.builder(id.name(), this, read)
                        .description(MeterHelp.of(id.name()))
                        .tags(id.tags())
                        .register(registry)
                : Gauge.builder(id.name(), this, read)
                        .description(MeterHelp.of(id.name()))
                        .tags(id.tags())
                        .register(registry);
    }

    private static void describe(ActivePolicy policy, Map<Id, DoubleSupplier> meters) {
        Tags tags = Tags.of("policy", policy.name());
        for (Verdict.Result result : Verdict.Result.values()) {
            meters.put(new Id("headgate.requests", tags.and("outcome", result.label()), true), () ->
                    (double) count(policy.counts(), result));
        }
        meters.put(new Id("headgate.keys.live", tags, false), () ->
                (double) policy.keys().liveKeys());
        meters.put(new Id("headgate.keys.evicted", tags, true), () ->
                (double) policy.keys().evictions());
        meters.put(new Id("headgate.keys.untracked", tags, true), () ->
                (double) policy.keys().untracked());
        if (PolicyView.waitsOrEstimates(policy.options())) {
            meters.put(new Id("headgate.waiting", tags, false), policy.state().waiting::doubleValue);
            meters.put(new Id("headgate.charges.estimated", tags, true), policy.state().estimated::doubleValue);
        }

        AdaptiveOptions adaptive = policy.options().adaptive();
        if (adaptive != null) {
            for (String service : policy.factorStates().keySet()) {
                meters.put(
                        new Id("headgate.factor", tags.and(serviceTags(service, adaptive.scope())), false),
                        () -> policy.factorFor(service));
            }
        }
        AdaptiveConcurrencyLimitOptions concurrency = policy.options().concurrency();
        if (concurrency != null) {
            for (String service : policy.limiterSnapshots().keySet()) {
                Tags named = serviceTags(service, concurrency.scope()).and("name", policy.limiterName());
                LIMITER_GAUGES.forEach((name, read) -> meters.merge(
                        new Id("headgate.concurrency." + name, named, false),
                        () -> read.applyAsDouble(LimiterView.of(policy, service)),
                        HeadgateMeters::sum));
            }
        }
    }

    private void describeGateway(Map<Id, DoubleSupplier> meters) {

        meters.put(
                new Id("headgate.banned", Tags.empty(), true),
                generations.state().totals().banned::doubleValue);
        for (OperatorOverride.Kind kind : OperatorOverride.Kind.values()) {
            meters.put(
                    new Id("headgate.overrides", Tags.of("kind", kind.label()), false),
                    () -> (double) generations.state().overrides().inForce().stream()
                            .filter(override -> override.id().kind() == kind)
                            .count());
        }
        meters.put(new Id("headgate.proxy.refused", Tags.empty(), true), () -> (double) notices.proxyRefusals());
        meters.put(new Id("headgate.configuration", Tags.empty(), false), () ->
                (double) Long.parseLong(generations.digest(), 16));
        meters.put(new Id("headgate.errors", Tags.empty(), true), () -> (double) notices.faults());
        meters.put(
                new Id("headgate.reload.failed", Tags.empty(), false), () -> generations.reloadError() == null ? 0 : 1);
        if (generations.storeStatus() != null) {
            meters.put(
                    new Id("headgate.redis.up", Tags.empty(), false),
                    redis(status -> status.problem() == null ? 1 : 0));
            meters.put(
                    new Id("headgate.fleet.differs", Tags.empty(), false),
                    read(FleetView::of, fleet -> fleet.sameConfiguration() ? 0 : 1));
            meters.put(new Id("headgate.redis.instances", Tags.empty(), false), redis(FleetStore.Status::instances));
            meters.put(new Id("headgate.redis.calls", Tags.empty(), true), redis(status -> (double) status.calls()));
            meters.put(
                    new Id("headgate.redis.failures", Tags.empty(), true), redis(status -> (double) status.failures()));
        }
    }

    private void describePlans(Map<Id, DoubleSupplier> meters) {
        Generation current = generations.current();
        current.engine().quotaStatistics().forEach((quota, statistics) -> {
            Unit unit = Objects.requireNonNull(current.settings().quotas().get(quota))
                    .unit();
            Tags tags = Tags.of("quota", quota);
            meters.put(
                    new Id("headgate.quota.spent", tags, true),
                    () -> unit.shown(statistics.spent.sum()).doubleValue());
            meters.put(new Id("headgate.quota.refused", tags, true), statistics.refused::doubleValue);
            meters.put(new Id("headgate.quota.untracked", tags, true), statistics.untracked::doubleValue);
        });
        if (GatewayOverview.UsageHealth.of(generations) != null) {
            meters.put(
                    new Id("headgate.usage.up", Tags.empty(), false),
                    read(GatewayOverview.UsageHealth::of, usage -> usage.up() ? 1 : 0));
            meters.put(
                    new Id("headgate.usage.unsaved", Tags.empty(), false),
                    read(GatewayOverview.UsageHealth::of, usage -> (double) usage.unsaved()));
        }
        if (eventsOf(generations) != null) {
            meters.put(new Id("headgate.usage.outbox", Tags.empty(), false), read(HeadgateMeters::eventsOf, events ->
                    (double) events.waiting()));
            meters.put(
                    new Id("headgate.usage.outbox.up", Tags.empty(), false),
                    read(HeadgateMeters::eventsOf, events -> events.problem() == null ? 1 : 0));
        }
        GatewayOverview.Directory directory = GatewayOverview.Directory.of(generations);
        if (directory != null) {
            meters.put(
                    new Id("headgate.directory.up", Tags.empty(), false),
                    read(GatewayOverview.Directory::of, now -> now.up() ? 1 : 0));
            meters.put(
                    new Id("headgate.directory.consumers", Tags.empty(), false),
                    read(GatewayOverview.Directory::of, now -> (double) now.consumers()));
            directory
                    .lookups()
                    .keySet()
                    .forEach(outcome -> meters.put(
                            new Id("headgate.directory.lookups", Tags.of("outcome", outcome), true),
                            read(
                                    GatewayOverview.Directory::of,
                                    now -> now.lookups()
                                            .getOrDefault(outcome, 0L)
                                            .doubleValue())));
        }
    }

    /** Gives 0 once the part is gone. */
    private <T> DoubleSupplier read(Function<Generations, @Nullable T> part, ToDoubleFunction<T> figure) {
        return () ->
                Stream.ofNullable(part.apply(generations)).mapToDouble(figure).sum();
    }

    private DoubleSupplier redis(ToDoubleFunction<FleetStore.Status> read) {
        return read(Generations::storeStatus, read);
    }

    private static long count(Counts counts, Verdict.Result result) {
        return switch (result) {
            case ALLOWED -> counts.allowed();
            case LIMITED -> counts.limited();
            case SHED -> counts.shed();
            case WOULD_REJECT -> counts.wouldReject();
        };
    }

    /** Prometheus on Kubernetes has a {@code service} label of its own, and renames this one, so {@code upstream} repeats it. */
    private static Tags serviceTags(String service, Scope scope) {
        return Tags.of("service", label(service, scope), "upstream", label(service, scope));
    }

    /** Some monitoring systems drop an empty tag. */
    private static String label(String service, Scope scope) {
        if (scope == Scope.POLICY) {
            return "all";
        }
        return service.isEmpty() ? "none" : service;
    }

    /** Policies that share a telemetry name are reported together. */
    private static DoubleSupplier sum(DoubleSupplier one, DoubleSupplier other) {
        return () -> one.getAsDouble() + other.getAsDouble();
    }

    private static UsageEvents.@Nullable Status eventsOf(Generations generations) {
        return generations.planServices().stores().usageEvents().status();
    }
}
