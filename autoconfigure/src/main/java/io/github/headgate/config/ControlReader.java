package io.github.headgate.config;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the {@code adaptive} and {@code concurrency} blocks. Each gives null when off, or after a mistake. */
final class ControlReader {

    private static final int LARGEST_LIMIT = 1_000_000_000;

    private ControlReader() {}

    static @Nullable AdaptiveOptions adaptive(Node node) {
        int before = node.reading.mistakes().size();
        AdaptiveOptions defaults = AdaptiveOptions.DEFAULTS;
        Node.Block block = node.block(HeadgateSchema.AdaptiveBlock.class);
        boolean enabled = isEnabled(node, block);
        AdaptiveOptions.Algorithm algorithm = Values.choice(block.get("algorithm"), defaults.algorithm());
        Duration window = Values.time(block.get("ewma-window"), defaults.ewmaWindow());
        double errorThreshold = Values.share(block.get("error-threshold"), defaults.errorThreshold());
        Duration latencyThreshold = Values.time(block.get("latency-threshold"), defaults.latencyThreshold());
        int beforeFactors = node.reading.mistakes().size();
        double min = factor(block.get("min-factor"), defaults.minFactor());
        double max = factor(block.get("max-factor"), defaults.maxFactor());
        if (min > max && node.reading.mistakes().size() == beforeFactors) {
            block.get(block.get("min-factor").holdsAnything() ? "min-factor" : "max-factor")
                    .refuse("min-factor (" + min + ") is above max-factor (" + max
                            + "). Lower the one, or raise the other.");
        }
        Set<AdaptiveOptions.OriginSignal> signals = Set.copyOf(Values.each(
                block.get("origin-signals"), item -> Values.choice(item, AdaptiveOptions.OriginSignal.class)));
        Duration maxBackoff = Values.time(block.get("max-backoff"), defaults.maxBackoff());
        Scope scope = Values.choice(block.get("scope"), defaults.scope());
        return enabled
                ? node.reading.unlessMistakenSince(
                        before,
                        () -> new AdaptiveOptions(
                                algorithm,
                                window,
                                errorThreshold,
                                latencyThreshold,
                                min,
                                max,
                                signals,
                                maxBackoff,
                                scope))
                : null;
    }

    private static double factor(Node node, double otherwise) {
        return Values.decimal(
                node,
                factor -> factor > 0 && factor <= 1e6,
                "above 0 and at most a million, such as " + otherwise,
                otherwise);
    }

    static @Nullable AdaptiveConcurrencyLimitOptions concurrency(Node node, SelectorReader selectors) {
        int before = node.reading.mistakes().size();
        Node.Block block = node.block(HeadgateSchema.ConcurrencyBlock.class);
        boolean enabled = isEnabled(node, block);
        AdaptiveConcurrencyLimitOptions defaults = AdaptiveConcurrencyLimitOptions.defaults(
                Values.choice(block.get("algorithm"), AdaptiveConcurrencyLimitOptions.Algorithm.AIMD));
        String name = block.get("name").text();
        Limits limits = limits(block, defaults, node.reading);
        double decrease = Values.decimal(
                block.get("decrease-factor"),
                factor -> factor > 0 && factor < 1,
                "above 0 and below 1, such as 0.9",
                defaults.decreaseFactor());
        double tolerance = Values.decimal(
                block.get("latency-tolerance"),
                ratio -> ratio >= 1,
                "of at least 1, such as 2",
                defaults.latencyTolerance());
        double failureThreshold = Values.share(block.get("failure-threshold"), defaults.failureThreshold());
        Duration window = Values.time(block.get("sampling-window"), defaults.samplingWindow());
        AdaptiveConcurrencyLimitOptions.ReleaseOn releaseOn =
                Values.choice(block.get("release-on"), defaults.releaseOn());
        Scope scope = Values.choice(block.get("scope"), defaults.scope());
        List<Selector> fairShare = selectors.read(block.get("fair-share"));
        return enabled
                ? node.reading.unlessMistakenSince(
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
                                fairShare))
                : null;
    }

    private record Limits(int initial, int min, int max) {}

    /** An initial limit that is not given moves into the bounds that are, and a fixed one needs no bounds. */
    private static Limits limits(Node.Block block, AdaptiveConcurrencyLimitOptions defaults, Reading reading) {
        int before = reading.mistakes().size();
        boolean fixed = defaults.algorithm() == AdaptiveConcurrencyLimitOptions.Algorithm.FIXED;
        int min = limit(block.get("min-limit"), defaults.minLimit());
        int max = limit(block.get("max-limit"), fixed ? LARGEST_LIMIT : defaults.maxLimit());
        int unstated = fixed && block.get("max-limit").holdsAnything() ? max : defaults.initialLimit();
        int initial = limit(block.get("initial-limit"), Math.max(min, Math.min(max, unstated)));
        if (reading.mistakes().size() > before) {
            return new Limits(initial, min, max); // A default stands in for a bad value, so comparing would mislead.
        }
        if (min > max) {
            block.get("min-limit").refuse("This is above max-limit (" + max + "). Lower it, or raise max-limit.");
        } else if (initial < min || initial > max) {
            block.get("initial-limit")
                    .refuse("Keep this from min-limit (" + min + ") to max-limit (" + max + "), or move those.");
        }
        return new Limits(initial, min, max);
    }

    private static int limit(Node node, int otherwise) {
        return (int) Values.whole(node, 1, LARGEST_LIMIT, otherwise);
    }

    private static boolean isEnabled(Node node, Node.Block block) {
        if (!node.entries.isEmpty() && !node.holdsAnything()) {
            node.refuse("This block is empty. Write enabled: true to run it with the defaults, or remove it.");
        }
        return Values.flag(block.get("enabled"), !node.entries.isEmpty());
    }
}
