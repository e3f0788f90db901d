package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.directory.DirectoryStatistics;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.usage.UsageEvents;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The whole gateway as the endpoint shows it. {@code errors} counts the faults that let a request through. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record GatewayOverview(
        long generation,
        long liveKeys,
        long evictions,
        long errors,
        long banned,
        @Nullable String reloadError,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> reloadWarnings,
        @Nullable Redis redis,
        @Nullable UsageHealth usage,
        UsageEvents.@Nullable Status events,
        @Nullable Directory directory,
        Map<String, PolicyView> policies) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Redis(
            boolean up,
            int instances,
            long calls,
            long failures,
            @Nullable String problem,
            @Nullable String evictsBy) {

        /** Null unless Redis is in use. */
        public static @Nullable Redis of(Generations generations) {
            FleetStore.Status store = generations.storeStatus();
            return store == null
                    ? null
                    : new Redis(
                            store.problem() == null,
                            store.instances(),
                            store.calls(),
                            store.failures(),
                            store.problem(),
                            store.evictsBy());
        }
    }

    /** {@code up} is false while usage cannot be saved. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record UsageHealth(
            boolean up, long unsaved, @Nullable String problem) {

        /** Null unless there is a quota. */
        public static @Nullable UsageHealth of(Generations generations) {
            LastingUsage.Health health = generations.planServices().stores().health();
            return health == null
                    ? null
                    : new UsageHealth(health.problem() == null, health.unsaved(), health.problem());
        }
    }

    /** How the consumer directory is doing, with its look-ups counted by how they ended. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Directory(
            boolean up,
            long consumers,
            Map<String, Long> lookups,
            @Nullable String problem) {

        /** Null unless there is one. */
        public static @Nullable Directory of(Generations generations) {
            DirectoryCache cache = generations.current().consumers().directory();
            if (cache == null) {
                return null;
            }
            Map<String, Long> lookups = new LinkedHashMap<>();
            for (DirectoryStatistics.Result result : DirectoryStatistics.Result.values()) {
                lookups.put(result.label(), cache.statistics().count(result));
            }
            String problem = cache.statistics().problem();
            return new Directory(problem == null, cache.cachedConsumers(), lookups, problem);
        }
    }

    public static GatewayOverview of(Generations generations, Notices notices) {
        long generation = generations.current().number();
        Map<String, PolicyView> policies = new LinkedHashMap<>();
        generations.policies().forEach(policy -> policies.put(policy.name(), PolicyView.of(policy, false)));
        return new GatewayOverview(
                generation,
                policies.values().stream().mapToLong(PolicyView::liveKeys).sum(),
                policies.values().stream().mapToLong(PolicyView::evictions).sum(),
                notices.faults(),
                generations.state().totals().banned.sum(),
                generations.reloadError(),
                generations.reloadWarnings(),
                Redis.of(generations),
                UsageHealth.of(generations),
                generations.planServices().stores().usageEvents().status(),
                Directory.of(generations),
                policies);
    }

    public GatewayOverview withoutPolicies() {
        return new GatewayOverview(
                generation,
                liveKeys,
                evictions,
                errors,
                banned,
                reloadError,
                reloadWarnings,
                redis,
                usage,
                events,
                directory,
                Map.of());
    }
}
