package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a policy's {@code concurrency} block. */
final class ConcurrencyReader {

    static final int LARGEST_LIMIT = 1_000_000_000;

    /** Few callers and proxies wait longer for a first byte. */
    static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    /** The order of the filter that steers, which stands just before the gateway's load balancer. */
    private static final int STEERING_ORDER = 10_149;

    private ConcurrencyReader() {}

    /** Null when the block is off, or has a mistake. */
    static @Nullable AdaptiveConcurrencyLimitOptions read(
            ConfigNode node, SelectorReader selectors, int filterOrder, Server server) {
        int before = node.mistakeCount();
        ConfigNode.Block block = node.block(SettingsSchema.ConcurrencyBlock.class);
        boolean enabled = ValueParsers.isEnabled(node, block);
        AdaptiveConcurrencyLimitOptions defaults = AdaptiveConcurrencyLimitOptions.defaults(
                ValueParsers.choice(block.get("algorithm"), AdaptiveConcurrencyLimitOptions.Algorithm.AIMD));
        String name = block.get("name").text();
        Limits limits = limits(node, block, defaults);
        double decrease = ValueParsers.decimal(
                block.get("decrease-factor"),
                factor -> factor > 0 && factor < 1,
                "above 0 and below 1, such as 0.9",
                defaults.decreaseFactor());
        double tolerance = ValueParsers.decimal(
                block.get("latency-tolerance"),
                ratio -> ratio >= 1,
                "of at least 1, such as 2",
                defaults.latencyTolerance());
        double failureThreshold = ValueParsers.fraction(block.get("failure-threshold"), defaults.failureThreshold());
        Duration window = ValueParsers.duration(block.get("sampling-window"), defaults.samplingWindow());
        AdaptiveConcurrencyLimitOptions.ReleaseOn releaseOn =
                ValueParsers.choice(block.get("release-on"), defaults.releaseOn());
        Scope scope = ValueParsers.choice(block.get("scope"), defaults.scope());
        List<Selector> fairShare = selectors.read(block.get("fair-share"));
        Duration maxWait = ValueParsers.waitTime(block.get("max-wait"), LONGEST_WAIT);
        boolean steer = steer(block, scope, filterOrder);
        SettingsReader.refuseIf(
                steer && server != Server.WEBFLUX_GATEWAY,
                block.get("steer"),
                "can have its load balancer pick again",
                server);
        return enabled
                ? node.buildIfNoMistakeSince(
                        before,
                        () -> new AdaptiveConcurrencyLimitOptions(
                                defaults.algorithm(),
                                name,
                                limits.initial(),
                                limits.min(),
                                limits.max(),
                                decrease,
                                tolerance,
                                failureThreshold,
                                window,
                                releaseOn,
                                scope,
                                fairShare,
                                maxWait,
                                steer))
                : null;
    }

    private static boolean steer(ConfigNode.Block block, Scope scope, int filterOrder) {
        boolean steer = ValueParsers.flag(block.get("steer"), false);
        if (steer && scope == Scope.POLICY) {
            block.get("steer")
                    .reject(
                            "Steering needs a limiter for each instance of a service. Use scope: service, or remove this.");
        } else if (steer && filterOrder >= STEERING_ORDER) {
            block.get("steer")
                    .reject(
                            "Steering must be decided before the load balancer runs. Lower headgate.filter-order to under "
                                    + STEERING_ORDER + ", or remove this.");
        }
        return steer;
    }

    private record Limits(int initial, int min, int max) {}

    /** The default initial limit is clamped to the given bounds. With {@code fixed}, max-limit has no default. */
    private static Limits limits(ConfigNode node, ConfigNode.Block block, AdaptiveConcurrencyLimitOptions defaults) {
        int before = node.mistakeCount();
        boolean fixed = defaults.algorithm() == AdaptiveConcurrencyLimitOptions.Algorithm.FIXED;
        int min = limit(block.get("min-limit"), defaults.minLimit());
        int max = limit(block.get("max-limit"), fixed ? LARGEST_LIMIT : defaults.maxLimit());
        int unstated = fixed && block.get("max-limit").hasValue() ? max : defaults.initialLimit();
        int initial = limit(block.get("initial-limit"), Math.max(min, Math.min(max, unstated)));
        if (node.mistakeCount() > before) {
            return new Limits(initial, min, max); // A default stands in for a bad value, so comparing would mislead.
        }
        if (min > max) {
            block.get("min-limit").reject("This is above max-limit (" + max + "). Lower it, or raise max-limit.");
        } else if (initial < min || initial > max) {
            block.get("initial-limit")
                    .reject("Keep this from min-limit (" + min + ") to max-limit (" + max + "), or move those.");
        }
        return new Limits(initial, min, max);
    }

    private static int limit(ConfigNode node, int otherwise) {
        return (int) ValueParsers.wholeNumber(node, 1, LARGEST_LIMIT, otherwise);
    }
}
