package io.github.headgate.config;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Conditions;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import io.github.headgate.internal.settings.HeadgatePrefix;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties of the first release.
 *
 * @deprecated Headgate does not use this type, and properties added since are missing from it. Use {@link
 *     PropertiesReader} to read the configuration.
 */
@Deprecated
@HeadgatePrefix
public record HeadgateSchema(
        @DefaultValue("true") boolean enabled,
        Map<String, PolicyBlock> policies,
        List<String> globalPolicies,
        Map<String, ListenerBlock> listeners,
        Map<String, ServiceBlock> services,
        Map<String, RouteBlock> routes,
        Map<String, ConsumerBlock> consumers,
        ClientBlock client,
        ResponseBlock response,
        @DefaultValue({"5xx", "429"}) List<String> failureStatuses,
        List<String> reveal,
        @DefaultValue("1000000") int maxKeys,

        @DefaultValue("" + HeadgateProperties.DEFAULT_FILTER_ORDER)
        int filterOrder,

        @DefaultValue("false") boolean migrateRequestRateLimiter,
        @DefaultValue("local") Store store,
        RedisBlock redis) {

    public record PolicyBlock(
            boolean dryRun,
            List<String> replaces,
            List<RuleBlock> rateLimits,
            AdaptiveBlock adaptive,
            ConcurrencyBlock concurrency,
            Priority priority,
            Conditions when,
            Conditions unless) {}

    public record RuleBlock(List<String> selectors, List<Window> windows, long cost, ChargeBlock charge, Store store) {}

    public record ChargeBlock(List<String> statuses, String costHeader) {}

    public record AdaptiveBlock(
            boolean enabled,
            AdaptiveOptions.Algorithm algorithm,
            Duration ewmaWindow,
            double errorThreshold,
            Duration latencyThreshold,
            double minFactor,
            double maxFactor,
            Set<AdaptiveOptions.OriginSignal> originSignals,
            Duration maxBackoff,
            Scope scope) {}

    public record ConcurrencyBlock(
            boolean enabled,
            AdaptiveConcurrencyLimitOptions.Algorithm algorithm,
            String name,
            int initialLimit,
            int minLimit,
            int maxLimit,
            double decreaseFactor,
            double latencyTolerance,
            double failureThreshold,
            Duration samplingWindow,
            AdaptiveConcurrencyLimitOptions.ReleaseOn releaseOn,
            Scope scope,
            List<String> fairShare) {}

    public record ListenerBlock(Integer port, List<String> hosts, List<String> policies) {}

    public record ServiceBlock(List<URI> uris, List<String> policies) {}

    public record RouteBlock(List<String> policies) {}

    public record ConsumerBlock(List<String> apiKeys, List<String> policies) {}

    public record ClientBlock(
            List<String> trustedProxies,
            @DefaultValue("X-Forwarded-For") String addressHeader,
            @DefaultValue("64") int ipv6Prefix,
            @DefaultValue("X-API-Key") String apiKeyHeader) {}

    public record ResponseBlock(
            @DefaultValue("x-ratelimit") Set<HeadgateProperties.HeaderStyle> headers,
            @DefaultValue("429") int limitedStatus,
            @DefaultValue("503") int shedStatus) {}

    public record RedisBlock(
            @DefaultValue("headgate") String keyPrefix,
            @DefaultValue("100ms") Duration timeout,
            @DefaultValue("local") RedisOptions.OnFailure onFailure) {}
}
