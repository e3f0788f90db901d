package io.github.headgate.internal.migration;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.cloud.client.loadbalancer.Response;
import org.springframework.cloud.gateway.event.FilterArgsEvent;
import org.springframework.cloud.gateway.filter.ratelimit.AbstractRateLimiter;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.cloud.gateway.route.RouteDefinitionRouteLocator;
import org.springframework.cloud.gateway.support.ConfigurationService;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * Stands in for {@code RedisRateLimiter} behind the gateway's own {@code RequestRateLimiter} filter, which goes on
 * resolving keys, handling empty ones and setting the status.
 */
public final class MigratedRateLimiter extends AbstractRateLimiter<MigratedLimit> {

    /** The gateway's settings for its limiter's headers. */
    public record HeaderNames(
            @DefaultValue("true") boolean includeHeaders,
            @DefaultValue("X-RateLimit-Remaining") String remainingHeader,
            @DefaultValue("X-RateLimit-Replenish-Rate") String replenishRateHeader,
            @DefaultValue("X-RateLimit-Burst-Capacity") String burstCapacityHeader,
            @DefaultValue("X-RateLimit-Requested-Tokens") String requestedTokensHeader) {}

    /** A request of which only the key is known, as the gateway's {@code KeyResolver} gave it. */
    private record Keyed(String address) implements RequestView {

        @Override
        public String valueOf(Selector selector) {
            return address;
        }

        @Override
        public Placement placement() {
            return Placement.UNROUTED;
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }
    }

    private final Map<String, MigratedLimit> limits = new ConcurrentHashMap<>();
    private final Generations generations;
    private final HeaderNames names;
    private final Notices notices;
    private final Supplier<Optional<RateLimiter<?>>> other;

    /** @param other the limiter for routes with no arguments, such as the application's own with default numbers */
    public MigratedRateLimiter(
            ConfigurationService binding,
            Generations generations,
            HeaderNames names,
            Notices notices,
            Supplier<Optional<RateLimiter<?>>> other) {
        super(MigratedLimit.class, "redis-rate-limiter", binding);
        this.generations = generations;
        this.names = names;
        this.notices = notices;
        this.other = other;
    }

    /** The inherited map is not safe to read while a refresh writes to it. */
    @Override
    public Map<String, MigratedLimit> getConfig() {
        return limits;
    }

    @Override
    public void onApplicationEvent(FilterArgsEvent event) {
        super.onApplicationEvent(event);
        MigratedLimit limit = limits.get(event.getRouteId());
        if (limit != null) {
            limit.window(); // Fails the route now if its rate is missing.
        }
    }

    @Override
    public Mono<Response> isAllowed(String route, String key) {
        MigratedLimit limit = limits.getOrDefault(route, limits.get(RouteDefinitionRouteLocator.DEFAULT_FILTERS));
        if (limit == null) {
            return other.get()
                    .orElseThrow(() ->
                            new IllegalArgumentException("Route '" + route + "' has no redis-rate-limiter arguments"))
                    .isAllowed(route, key);
        }
        if (limit.blocksAll()) {
            return Mono.just(new Response(false, headers(limit, limit.getBurstCapacity())));
        }
        return Mono.defer(() -> decide(route, limit, new Keyed(key)))
                .doOnError(notices::fault)
                .onErrorComplete()
                .map(ticket -> respond(limit, ticket))
                .switchIfEmpty(Mono.fromSupplier(() -> new Response(true, headers(limit, -1))));
    }

    private Mono<Ticket> decide(String route, MigratedLimit limit, RequestView request) {
        RateLimitEngine engine = generations.migrated(
                route, limit.policyFor(route, generations.current().settings().store()));
        return Mono.using(
                () -> engine.admitByKey(request),
                ticket -> {
                    CompletableFuture<?> pending = ticket.pending();
                    return pending == null
                            ? Mono.just(ticket)
                            : Mono.fromFuture(pending, true).thenReturn(ticket);
                },
                Ticket::end);
    }

    /** The gateway's limiter counts what is left in tokens, not in requests, and says -1 when it does not know. */
    private Response respond(MigratedLimit limit, Ticket ticket) {
        RateStanding standing = ticket.findings().rate();
        if (ticket.isRefused() && standing != null) {
            long wait = standing.resetNanos();
            Map<String, String> headers = headers(limit, tokensShortOf(limit.getRequestedTokens(), wait, limit));
            headers.put(
                    HttpHeaders.RETRY_AFTER,
                    Long.toString(ticket.findings().rejection().retryAfter().toSeconds()));
            return new Response(false, headers);
        }
        if (ticket.isAdmitted()) {
            long left = standing == null
                    ? -1
                    : tokensShortOf(limit.getBurstCapacity(), Math.max(0, standing.resetNanos()), limit);
            return new Response(true, headers(limit, left));
        }
        throw new ResponseStatusException(HttpStatusCode.valueOf(
                generations.current().settings().response().shedStatus()));
    }

    private static long tokensShortOf(long tokens, long nanos, MigratedLimit limit) {
        return Math.max(0, tokens - (long) Math.ceil((nanos - 1) / 1e9 * limit.getReplenishRate()));
    }

    private Map<String, String> headers(MigratedLimit limit, long left) {
        Map<String, String> headers = new HashMap<>();
        if (names.includeHeaders()) {
            headers.put(names.remainingHeader(), Long.toString(left));
            headers.put(names.replenishRateHeader(), Long.toString(limit.getReplenishRate()));
            headers.put(names.burstCapacityHeader(), Long.toString(limit.getBurstCapacity()));
            headers.put(names.requestedTokensHeader(), Long.toString(limit.getRequestedTokens()));
        }
        return headers;
    }
}
