package io.github.headgate.internal.migration;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.Assert;

/** The {@code redis-rate-limiter.*} arguments of one route, which the gateway binds through these setters. */
public final class MigratedLimit {

    static final Selector KEY = new Selector(Selector.Kind.RESOLVER, "key-resolver");
    private static final int LONGEST_NAME = 80;

    private long replenishRate;
    private long burstCapacity = 1;
    private long requestedTokens = 1;
    private final Map<String, Policy> policies = new ConcurrentHashMap<>();

    public long getReplenishRate() {
        return replenishRate;
    }

    public void setReplenishRate(long value) {
        replenishRate = atLeast(1, value, "replenishRate");
    }

    public long getBurstCapacity() {
        return burstCapacity;
    }

    public void setBurstCapacity(long value) {
        burstCapacity = atLeast(0, value, "burstCapacity");
    }

    public long getRequestedTokens() {
        return requestedTokens;
    }

    public void setRequestedTokens(long value) {
        requestedTokens = atLeast(1, value, "requestedTokens");
    }

    private static long atLeast(long least, long value, String name) {
        Assert.isTrue(
                value >= least,
                () -> "redis-rate-limiter." + name + " is " + value + ". Raise it to " + least + " or more.");
        return value;
    }

    @Override
    public String toString() {
        return "replenishRate " + replenishRate + ", burstCapacity " + burstCapacity + ", requestedTokens "
                + requestedTokens;
    }

    /** A burst of zero is the documented way to block a route. */
    boolean blocksAll() {
        return requestedTokens > burstCapacity;
    }

    Window window() {
        long rate = Math.min(atLeast(1, replenishRate, "replenishRate"), Window.MAX_PER_SECOND);
        long largestBurst = Math.min(Window.MAX_REQUESTS, rate * (Window.MAX_PERIOD.toSeconds() - 1));
        return new Window(rate, Duration.ofSeconds(1), Math.max(1, Math.min(burstCapacity, largestBurst)));
    }

    /** Default filters give one limit to many routes, and each has a budget of its own. */
    Policy policyFor(String route, Store store) {
        Policy known = policies.get(route);
        if (known != null && known.rateLimits().get(0).store() == store) {
            return known;
        }
        Policy policy = Policy.of(
                nameFor(route),
                RateRule.of(List.of(KEY), window()).withCost(requestedTokens).withStore(store));
        policies.put(route, policy);
        return policy;
    }

    // The dot keeps it apart from every configured policy.
    private static String nameFor(String route) {
        boolean plain = route.length() <= LONGEST_NAME && route.matches("[\\w-]+");
        return "request-rate-limiter." + (plain ? route : Sha256.hex(route).substring(0, 16));
    }
}
