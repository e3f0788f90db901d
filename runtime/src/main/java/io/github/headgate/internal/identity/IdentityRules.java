package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.internal.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How one configuration tells clients apart, and the conditions of its policies, compiled. Immutable. */
public final class IdentityRules {

    record PolicyConditions(
            @Nullable ConditionMatcher when, @Nullable ConditionMatcher unless) {}

    /** Null if no proxy is trusted. */
    final @Nullable ProxyChain proxies;

    final boolean mayHaveUndeclaredProxy;
    final String basePath;
    final String addressHeader;
    final int ipv6Prefix;
    final List<String> apiKeyHeaders;

    /** Consumer names by the digests of their API keys. */
    final Map<String, String> apiKeyOwners;

    /** By name, for the policies that have any. */
    final Map<String, PolicyConditions> conditions = new HashMap<>();

    /** The {@code basePath} is one such as {@code spring.webflux.base-path}, or empty. */
    public IdentityRules(Settings properties, String basePath) {
        Settings.Client client = properties.client();
        this.proxies = client.trustedProxies().isEmpty()
                ? null
                : new ProxyChain(client.trustedProxies(), client.addressHeader());
        this.mayHaveUndeclaredProxy = client.mayHaveUndeclaredProxy();
        this.basePath = basePath;
        this.addressHeader = client.addressHeader();
        this.ipv6Prefix = client.ipv6Prefix();
        this.apiKeyHeaders = client.apiKeyHeaders();
        this.apiKeyOwners = properties.apiKeyOwners();
        for (Policy policy : properties.policySet().policies()) {
            if (!policy.when().isEmpty() || !policy.unless().isEmpty()) {
                conditions.put(
                        policy.name(),
                        new PolicyConditions(compile(policy.when(), basePath), compile(policy.unless(), basePath)));
            }
        }
    }

    public String basePath() {
        return basePath;
    }

    private static @Nullable ConditionMatcher compile(Conditions conditions, String basePath) {
        return conditions.isEmpty() ? null : new ConditionMatcher(conditions, basePath);
    }
}
