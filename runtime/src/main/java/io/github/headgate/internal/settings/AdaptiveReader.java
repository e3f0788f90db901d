package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a policy's {@code adaptive} block. */
final class AdaptiveReader {

    private AdaptiveReader() {}

    /** Null when the block is off, or has a mistake. */
    static @Nullable AdaptiveOptions read(ConfigNode node) {
        int before = node.mistakeCount();
        AdaptiveOptions defaults = AdaptiveOptions.DEFAULTS;
        ConfigNode.Block block = node.block(SettingsSchema.AdaptiveBlock.class);
        boolean enabled = ValueParsers.isEnabled(node, block);
        AdaptiveOptions.Algorithm algorithm = ValueParsers.choice(block.get("algorithm"), defaults.algorithm());
        Duration window = ValueParsers.duration(block.get("ewma-window"), defaults.ewmaWindow());
        double errorThreshold = ValueParsers.fraction(block.get("error-threshold"), defaults.errorThreshold());
        Duration latencyThreshold = ValueParsers.duration(block.get("latency-threshold"), defaults.latencyThreshold());
        int beforeFactors = node.mistakeCount();
        double min = factor(block.get("min-factor"), defaults.minFactor());
        double max = factor(block.get("max-factor"), defaults.maxFactor());
        if (min > max && node.mistakeCount() == beforeFactors) {
            block.get(block.get("min-factor").hasValue() ? "min-factor" : "max-factor")
                    .reject("min-factor (" + min + ") is above max-factor (" + max
                            + "). Lower the one, or raise the other.");
        }
        Set<AdaptiveOptions.OriginSignal> signals = Set.copyOf(ValueParsers.each(
                block.get("origin-signals"), item -> ValueParsers.choice(item, AdaptiveOptions.OriginSignal.class)));
        Duration maxBackoff = ValueParsers.duration(block.get("max-backoff"), defaults.maxBackoff());
        Scope scope = ValueParsers.choice(block.get("scope"), defaults.scope());
        return enabled
                ? node.buildIfNoMistakeSince(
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

    private static double factor(ConfigNode node, double otherwise) {
        return ValueParsers.decimal(
                node,
                factor -> factor > 0 && factor <= 1e6,
                "above 0 and at most a million, such as " + otherwise,
                otherwise);
    }
}
