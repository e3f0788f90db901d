package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Store;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The names and types of all properties under {@code headgate}. The IDE metadata is generated from these records, and
 * the readers take the known names from them.
 * It is never bound: Spring's binder stops at the first mistake, and passes over others in silence.
 *
 * @param enabled Whether Headgate registers anything at all.
 * @param limit Windows for each client, such as 100/1m. They make the global policy default-limit.
 * @param guard Whether every upstream is kept from overload, by the global policy default-guard.
 * @param policies The policies, by name.
 * @param globalPolicies Policies that every request meets.
 * @param listeners Policies for the requests to a port or a host name.
 * @param services Policies for the routes to an upstream.
 * @param routes Policies by route id. In a service, also the paths and methods that make a route.
 * @param consumers Policies by the name of a principal, or of the owner of an API key.
 * @param failureStatuses Upstream statuses, or classes such as 5xx, that count as errors.
 * @param reveal Selectors whose values may be shown to operators.
 * @param maxKeys The most keys that each rule holds.
 * @param filterOrder The order of the admission filter. By default it runs before the gateway reads a body.
 * @param migrateRequestRateLimiter Whether routes that use RequestRateLimiter run on Headgate.
 * @param store Where rules and quotas keep their budgets, unless they say otherwise.
 */
@ConfigurationProperties("headgate")
public record SettingsSchema(
        @DefaultValue("true") boolean enabled,
        List<String> limit,
        @DefaultValue("false") boolean guard,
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

        @DefaultValue("" + Settings.DEFAULT_FILTER_ORDER) int filterOrder,

        @DefaultValue("false") boolean migrateRequestRateLimiter,
        @DefaultValue("local") Store store,
        RedisBlock redis,
        DirectoryBlock directory,
        UsageBlock usage,
        PricesBlock prices) {

    public record PolicyBlock(
            boolean dryRun,
            List<String> replaces,
            boolean requireConsumer,
            List<RuleBlock> rateLimits,
            List<QuotaBlock> quotas,
            List<InFlightBlock> inFlight,
            AdaptiveBlock adaptive,
            ConcurrencyBlock concurrency,
            Priority priority,
            ConditionsBlock when,
            ConditionsBlock unless) {}

    public record RuleBlock(
            List<String> selectors,
            boolean ignoreCase,
            List<WindowBlock> windows,
            BigDecimal cost,
            ChargeBlock charge,
            Duration maxWait,
            Store store) {}

    public record InFlightBlock(
            List<String> selectors, boolean ignoreCase, long limit, Duration maxWait, Store store) {}

    public record QuotaBlock(
            String name,
            List<String> selectors,
            boolean ignoreCase,
            BigDecimal limit,
            CalendarUnit per,
            String zone,
            List<String> warnAt,
            boolean overage,
            BigDecimal cost,
            ChargeBlock charge,
            List<String> reportBy,
            Store store) {}

    public record WindowBlock(BigDecimal requests, Duration per, BigDecimal burst) {}

    public record ConditionsBlock(
            Set<String> methods,
            List<String> paths,
            boolean ignoreCase,
            List<String> cidrs,
            Map<String, Set<String>> headers,
            Set<String> consumers,
            Set<String> authorities,
            Map<String, Set<String>> claims,
            Boolean authenticated,
            Map<String, Set<String>> body) {}

    public record ChargeBlock(
            List<String> statuses, String costHeader, String costField, TokensBlock tokens, boolean money) {}

    public record TokensBlock(double input, double cachedInput, double cacheWrite, double output) {}

    /**
     * What models cost, for the limits that charge money.
     *
     * @param currency The three letters of the currency of all amounts.
     * @param file A file of prices in LiteLLM's format. It is read again at a refresh.
     * @param models Prices for a million tokens, by model. They go before the file's, and "*" is for all others.
     */
    public record PricesBlock(@DefaultValue("USD") String currency, String file, Map<String, TokensBlock> models) {}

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
            List<String> fairShare,
            Duration maxWait,
            boolean steer) {}

    public record ListenerBlock(Integer port, List<String> hosts, List<String> policies) {}

    public record ServiceBlock(List<URI> uris, List<String> policies) {}

    public record RouteBlock(List<String> paths, Set<String> methods, List<String> policies) {}

    public record ConsumerBlock(
            List<String> apiKeys,
            List<String> policies,
            String zone,
            String anchor,
            Map<String, BigDecimal> limits,
            double scale,
            String group,
            String expires) {}

    /**
     * How a client is recognised.
     *
     * @param trustedProxies Addresses or CIDR ranges whose address header is believed, or private, or none.
     * @param addressHeader The header in which trusted proxies name their peer.
     * @param ipv6Prefix How many leading bits of an IPv6 address make one client.
     * @param apiKeyHeader The headers that may hold a consumer's API key. The first that is present counts.
     * @param groupClaim The claim of a token that names the caller's group.
     * @param consumerHeader The header that tells the upstream who the consumer is. A client's own is dropped.
     */
    public record ClientBlock(
            List<String> trustedProxies,
            @DefaultValue("X-Forwarded-For") String addressHeader,
            @DefaultValue("64") int ipv6Prefix,
            @DefaultValue("X-API-Key") List<String> apiKeyHeader,
            String groupClaim,
            String consumerHeader) {}

    /**
     * What a client is told.
     *
     * @param headers The styles of rate-limit headers to send. None leaves only Retry-After.
     * @param limitedStatus The status of a request over a rate limit.
     * @param shedStatus The status of a request over a concurrency limit.
     */
    public record ResponseBlock(
            @DefaultValue("x-ratelimit") Set<Settings.HeaderStyle> headers,
            @DefaultValue("429") int limitedStatus,
            @DefaultValue("503") int shedStatus) {}

    /**
     * The shared store. Its connection is set under spring.data.redis.
     *
     * @param keyPrefix What the name of every key starts with.
     * @param timeout The longest that a request waits for Redis.
     * @param onFailure What happens to requests while Redis is unreachable.
     */
    public record RedisBlock(
            @DefaultValue("headgate") String keyPrefix,
            @DefaultValue("100ms") Duration timeout,
            @DefaultValue("local") RedisOptions.OnFailure onFailure) {}

    /**
     * Where the consumers that are not in this configuration are looked up.
     *
     * @param url Answers GET with key-sha256 or principal as a parameter: the consumer as JSON, or 404.
     * @param headers Sent with each look-up, such as Authorization.
     * @param cache How long an answer is used before the directory is asked again.
     */
    public record DirectoryBlock(
            URI url,
            Map<String, String> headers,
            @DefaultValue("1m") Duration cache) {}

    /**
     * What is kept of the use of quotas.
     *
     * @param file Where local quotas are kept, and without Redis also bans, boosts and known consumers. It is created at first need.
     * @param keep The months of history.
     * @param path The path at which callers read their own standing.
     */
    public record UsageBlock(
            @DefaultValue("headgate-usage.db") String file,
            @DefaultValue("13") int keep,
            String path,
            EventsBlock events) {}

    /**
     * Where each increase of a quota's count is sent, for billing.
     *
     * @param url Takes batches of CloudEvents by POST.
     * @param headers Sent with each batch, such as Authorization.
     * @param every How often the increases are sent.
     */
    public record EventsBlock(
            URI url,
            Map<String, String> headers,
            @DefaultValue("10s") Duration every) {}
}
