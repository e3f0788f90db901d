package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one item of {@code rate-limits}. */
record RateRuleReader(SelectorReader selectors, Store defaultStore, boolean redisAvailable, Prices prices) {

    /** The requests, perhaps a word for them, a slash or "per", and the time. */
    private static final Pattern TEXT_FORM = Pattern.compile(
            "(?i)(\\d[\\d_]{0,30}+(?:\\.\\d{1,30}+)?+)\\h*+(?:(?:requests?|reqs?|r)\\h*+)?(?:/|per\\h)\\h*+(.++)");

    static Store store(ConfigNode node, Store otherwise, boolean redisAvailable) {
        Store store = ValueParsers.choice(node, Store.class);
        if (store == Store.REDIS && !redisAvailable) {
            node.reject(
                    "Add the dependency org.springframework.boot:spring-boot-starter-data-redis-reactive, or use local."
                            + " If Jedis or Redisson is the application's client, also declare a LettuceConnectionFactory bean:"
                            + " Headgate reaches Redis only through Lettuce.");
        }
        return Objects.requireNonNullElse(store, otherwise);
    }

    @Nullable
    RateRule read(ConfigNode node) {
        int before = node.mistakeCount();
        ConfigNode.Block block = node.block(SettingsSchema.RuleBlock.class);
        List<Selector> keyedBy = requiredSelectors(block);
        Charge charge = ChargeReader.read(block, prices);
        Unit unit = Charge.unitOf(charge);
        List<Window> windows = windows(block.get("windows"), unit);
        long cost = ValueParsers.amount(block.get("cost"), unit, 1, 1);
        long smallestBurst = windows.stream().mapToLong(Window::burst).min().orElse(cost);
        if (cost > smallestBurst) {
            block.get("cost")
                    .reject("No request could ever pass. Lower the cost to " + unit.shown(smallestBurst)
                            + ", or raise the burst.");
        }
        Store store = store(block.get("store"), defaultStore, redisAvailable);
        Duration maxWait = maxWait(block);
        return node.buildIfNoMistakeSince(before, () -> new RateRule(keyedBy, windows, cost, charge, maxWait, store));
    }

    static Duration maxWait(ConfigNode.Block block) {
        return Objects.requireNonNullElse(
                ValueParsers.waitTime(block.get("max-wait"), ConcurrencyReader.LONGEST_WAIT), Duration.ZERO);
    }

    List<Selector> requiredSelectors(ConfigNode.Block block) {
        ConfigNode list = block.get("selectors");
        if (list.entries().isEmpty() || list.isBlank()) {
            list.reject(
                    "A rule needs selectors. Write [ip] for a budget for each address, or [] for one that all share.");
        }
        return keyedBy(block, selectors.read(list));
    }

    /** Applies the block's {@code ignore-case}. */
    static List<Selector> keyedBy(ConfigNode.Block block, List<Selector> written) {
        boolean ignoreCase = ValueParsers.flag(block.get("ignore-case"), false);
        return written.stream()
                .map(selector -> ignoreCase ? selector.ignoringCase() : selector)
                .toList();
    }

    static List<Window> windows(ConfigNode list, Unit unit) {
        int before = list.mistakeCount();
        List<ConfigNode> items = list.values();
        if ((items.isEmpty() || items.size() > RateRule.MAX_WINDOWS) && list.mistakeCount() == before) {
            list.reject("A rule needs from 1 to " + RateRule.MAX_WINDOWS
                    + " windows, such as [100/1m] or [{requests: 100, per: 1m}].");
        }
        return items.stream()
                .map(item -> window(item, unit))
                .filter(Objects::nonNull)
                .toList();
    }

    static @Nullable Window window(ConfigNode node, Unit unit) {
        boolean isText = node.hasValue()
                && node.entries().stream().allMatch(entry -> entry.path().isEmpty());
        return isText ? textWindow(node, unit) : blockWindow(node, unit);
    }

    private static @Nullable Window textWindow(ConfigNode node, Unit unit) {
        MatchResult parts = ValueParsers.parse(
                node,
                "Write " + unit.form() + (unit == Unit.MONEY ? " and no currency" : " with no separators")
                        + ", a slash and a time, such as " + (unit == Unit.MONEY ? "5.00" : "100") + "/1m.",
                text -> Optional.of(TEXT_FORM.matcher(text))
                        .filter(Matcher::matches)
                        .filter(found -> !found.group(1).matches(unit == Unit.MONEY ? ".*\\.\\d{9,}" : ".*\\..*"))
                        .orElse(null));
        if (parts == null) {
            return null;
        }
        String time = parts.group(2);
        // A unit alone stands for one of it. An ISO 8601 time starts with P.
        Duration per = ValueParsers.duration(node, time.matches("(?i)[a-oq-z]+") ? "1" + time : time);
        long requests = unit.roundedUp(new BigDecimal(parts.group(1).replace("_", "")));
        try {
            return per == null ? null : new Window(requests, per, requests, unit);
        } catch (IllegalArgumentException outOfRange) {
            node.reject("Change the number: " + outOfRange.getMessage() + ".");
            return null;
        }
    }

    private static @Nullable Window blockWindow(ConfigNode node, Unit unit) {
        int before = node.mistakeCount();
        ConfigNode.Block block = node.block(SettingsSchema.WindowBlock.class);
        for (String required : List.of("requests", "per")) {
            int known = node.mistakeCount();
            if (block.get(required).text() == null && node.mistakeCount() == known) {
                block.get(required).reject("A window needs both requests and per, as in {requests: 100, per: 1m}.");
            }
        }
        long requests = ValueParsers.amount(block.get("requests"), unit, 1, 1);
        Duration per = ValueParsers.duration(block.get("per"), Duration.ofSeconds(1));
        long burst = ValueParsers.amount(block.get("burst"), unit, 1, requests);
        try {
            return node.buildIfNoMistakeSince(before, () -> new Window(requests, per, burst, unit));
        } catch (IllegalArgumentException outOfRange) {
            block.get(requests > per.toNanos() ? "requests" : "burst")
                    .reject("Lower this: " + outOfRange.getMessage() + ".");
            return null;
        }
    }
}
