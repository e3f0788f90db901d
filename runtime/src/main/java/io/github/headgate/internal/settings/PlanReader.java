package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.MapSplitter;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads what plans need beside their policies: what consumers have of their own, the directory and the usage. */
final class PlanReader {

    private static final int LONGEST_KEEP = 1200;
    private static final Duration LONGEST_EVENT_PERIOD = Duration.ofDays(1);

    private PlanReader() {}

    static Map<String, ConsumerSettings> consumers(Map<String, ConfigNode.Block> blocks, QuotaReader quotas) {
        Map<String, ConsumerSettings> settings = new HashMap<>();
        blocks.forEach((name, block) -> settings.put(name, consumer(block, quotas)));
        settings.forEach((name, own) -> {
            ConsumerSettings group = own.group() == null ? null : settings.get(own.group());
            if (group != null && group.group() != null && !group.group().equals(own.group())) {
                Objects.requireNonNull(blocks.get(name))
                        .get("group")
                        .reject("That consumer is in the group '" + group.group()
                                + "' itself, and groups have one level. Name that one.");
            }
        });
        return Map.copyOf(settings);
    }

    private static ConsumerSettings consumer(ConfigNode.Block block, QuotaReader quotas) {
        Map<String, Long> limits = new HashMap<>();
        MapSplitter.lists(block.get("limits")).forEach((written, node) -> {
            String quota = quotas.names.get(RelaxedNames.relaxed(written));
            long limit = ValueParsers.amount(node, quotas.units.getOrDefault(quota, Unit.COUNT), 0, -1);
            if (quota == null) {
                node.reject("No quota has this name. "
                        + SpellingSuggestions.suggest(written, Set.copyOf(quotas.names.values())));
            } else if (limit >= 0) {
                limits.put(quota, limit);
            }
        });
        return new ConsumerSettings(
                List.of(),
                ValueParsers.zone(block.get("zone")),
                ValueParsers.date(block.get("anchor")),
                Map.copyOf(limits),
                ValueParsers.decimal(block.get("scale"), ConsumerSettings::isScale, ConsumerSettings.SCALES, 1),
                block.get("group").text(),
                ValueParsers.parse(
                        block.get("expires"),
                        "Write a time with its zone, such as 2027-03-01T00:00:00Z, or a date.",
                        ValueParsers::instantOf));
    }

    static DirectoryOptions directory(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.DirectoryBlock.class);
        return new DirectoryOptions(
                url(block, "http://accounts/consumers", node),
                headers(block),
                ValueParsers.duration(block.get("cache"), DirectoryOptions.DEFAULTS.cache()));
    }

    private static UsageOptions.@Nullable Events events(ConfigNode node) {
        int before = node.mistakeCount();
        ConfigNode.Block block = node.block(SettingsSchema.EventsBlock.class);
        URI url = url(block, "http://billing/api/v1/events", node);
        Map<String, String> headers = headers(block);
        Duration every = ValueParsers.duration(block.get("every"), UsageOptions.Events.USUAL_PERIOD);
        if (every.compareTo(LONGEST_EVENT_PERIOD) > 0) {
            block.get("every").reject("Send the events at least once a day, such as every 10s.");
        }
        if (url == null && !headers.isEmpty() && node.mistakeCount() == before) {
            block.get("url").reject("Say where the events go, such as http://billing/api/v1/events.");
        }
        return url == null ? null : new UsageOptions.Events(url, headers, every);
    }

    private static @Nullable URI url(ConfigNode.Block block, String example, ConfigNode parent) {
        return ValueParsers.parse(
                block.get("url"),
                "Write an http or https URL, such as " + example + ". Put credentials in " + parent.property()
                        + ".headers.",
                text -> text.matches("(?i)https?://[^/?#@]+([/?][^#]*)?") ? URI.create(text) : null);
    }

    private static Map<String, String> headers(ConfigNode.Block block) {
        Map<String, String> headers = new HashMap<>();
        MapSplitter.lists(block.get("headers")).forEach((name, value) -> {
            String text = ValueParsers.parse(
                    value,
                    "No header could carry this. Write it in plain ASCII, on one line.",
                    typed -> typed.matches("\\p{Print}+") ? typed : null);
            if (!HttpValueParsers.isHeaderName(name)) {
                value.reject("Write a header's name, with no spaces or colon.");
            } else if (name.matches("(?i)connection|content-length|expect|upgrade")) {
                value.reject("HTTP needs this header for itself. Remove it.");
            } else if (text != null
                    && value.context().mayHaveBeenConverted(value.entries().get(0))) {
                value.reject("This value was read as a number, which may have changed it. Put it in quotes.");
            } else if (text != null) {
                headers.put(name, text);
            }
        });
        return Map.copyOf(headers);
    }

    static UsageOptions usage(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.UsageBlock.class);
        Path file = ValueParsers.parse(
                block.get("file"), "Write a file's path, such as /var/lib/gateway/usage.db.", Path::of);
        String path = ValueParsers.parse(
                block.get("path"),
                "Write a plain path that starts with a slash, such as /quota.",
                text -> text.matches("/[\\w.~-][\\w.~/-]*") && !text.contains("//")
                        ? StringUtils.trimTrailingCharacter(text, '/')
                        : null);
        return new UsageOptions(
                Objects.requireNonNullElse(file, UsageOptions.DEFAULTS.file()),
                (int) ValueParsers.wholeNumber(block.get("keep"), 1, LONGEST_KEEP, UsageOptions.DEFAULTS.keep()),
                path,
                events(block.get("events")));
    }
}
