package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.policy.Store;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/**
 * Everything under {@code headgate.*}, checked and with defaults filled in.
 *
 * @param listeners in the order written
 * @param namedRoutes in the order written
 * @param serviceUris the {@code uris} of each service under {@code services}, possibly none
 * @param apiKeyOwners consumer names by the {@link Sha256} of their API keys
 * @param failureStatuses every status that counts as an error, with classes such as 5xx expanded
 * @param consumers what those of the file have of their own, by name
 */
public record Settings(
        PolicySet policySet,
        Server server,
        List<Listener> listeners,
        List<NamedRoute> namedRoutes,
        Map<String, List<URI>> serviceUris,
        Map<String, String> apiKeyOwners,
        Client client,
        Response response,
        Set<Integer> failureStatuses,
        int filterOrder,
        boolean migrateRequestRateLimiter,
        Store store,
        RedisOptions redis,
        Map<String, ConsumerSettings> consumers,
        DirectoryOptions directory,
        UsageOptions usage) {

    /** Ahead of the gateway's body caching, so that a refused upload is never read. */
    public static final int DEFAULT_FILTER_ORDER = Ordered.HIGHEST_PRECEDENCE + 500;

    /** Matches on the port, the lower-case host names, or both. */
    public record Listener(String name, @Nullable Integer port, Set<String> hosts) {}

    /** A route of a service. With no paths or no methods, any will do. */
    public record NamedRoute(String name, List<String> paths, Set<String> methods) {}

    /** {@code proxiesDeclared} tells {@code none} from a property that is not set. */
    public record Client(
            List<String> trustedProxies,
            boolean proxiesDeclared,
            String addressHeader,
            int ipv6Prefix,
            List<String> apiKeyHeaders,
            @Nullable String groupClaim,
            @Nullable String consumerHeader) {

        /** What {@code private} stands for: the private, loopback and link-local ranges. */
        public static final List<String> PRIVATE_RANGES = List.of(
                "10.0.0.0/8",
                "172.16.0.0/12",
                "192.168.0.0/16",
                "127.0.0.0/8",
                "169.254.0.0/16",
                "fc00::/7",
                "::1/128",
                "fe80::/10");

        /** False after {@code none}. */
        public boolean mayHaveUndeclaredProxy() {
            return !proxiesDeclared || !trustedProxies.isEmpty();
        }
    }

    public record Response(Set<HeaderStyle> headers, int limitedStatus, int shedStatus) {}

    public enum HeaderStyle {
        X_RATELIMIT,
        IETF
    }

    /** Whether anything is kept in Redis, or will be by default. */
    public boolean usesRedis() {
        return store == Store.REDIS || policySet.policies().stream().anyMatch(Policy::isShared);
    }

    public boolean hasQuotaIn(Store wanted) {
        return quotas().values().stream().anyMatch(quota -> quota.store() == wanted);
    }

    /** The first of each name that has a limit. Those of one name agree on how they count. */
    public Map<String, QuotaOptions> quotas() {
        return policySet.policies().stream()
                .flatMap(policy -> policy.quotas().stream())
                .filter(QuotaOptions::hasLimit)
                .collect(Collectors.toMap(QuotaOptions::name, quota -> quota, (first, other) -> first, TreeMap::new));
    }

    public Settings withEachPolicy(UnaryOperator<Policy> change) {
        return new Settings(
                policySet.withEach(change),
                server,
                listeners,
                namedRoutes,
                serviceUris,
                apiKeyOwners,
                client,
                response,
                failureStatuses,
                filterOrder,
                migrateRequestRateLimiter,
                store,
                redis,
                consumers,
                directory,
                usage);
    }
}
