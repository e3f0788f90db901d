package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the {@code quotas} of one policy after another, and checks that those of one name agree. */
final class QuotaReader {

    private static final int HIGHEST_PERCENT = 1000;
    private static final int MOST_WARNINGS = 16;

    private record First(QuotaOptions options, String property) {}

    /** An item that only sets a cost. */
    private record Cost(QuotaOptions item, ConfigNode.Block block) {}

    private final RateRuleReader rules;
    private final Map<String, First> firstByName = new HashMap<>();

    private final List<Cost> costs = new ArrayList<>();

    /** Of each name that has a limit. */
    final Map<String, Unit> units = new HashMap<>();

    /** By their relaxed form. Those of quotas with a mistake are here too, so that it is not reported twice. */
    final Map<String, String> names = new HashMap<>();

    QuotaReader(RateRuleReader rules) {
        this.rules = rules;
    }

    List<QuotaOptions> read(ConfigNode list) {
        List<ConfigNode> items = list.items();
        if (items.size() > Policy.MAX_RULES) {
            list.reject("Give a policy at most " + Policy.MAX_RULES + " quotas.");
        }
        return items.stream().map(this::quota).filter(Objects::nonNull).toList();
    }

    private @Nullable QuotaOptions quota(ConfigNode node) {
        int before = node.mistakeCount();
        ConfigNode.Block block = node.block(SettingsSchema.QuotaBlock.class);
        if (block.get("name").hasValue()
                && block.get("cost").hasValue()
                && !block.get("limit").hasValue()) {
            return costOnly(block);
        }
        for (String required : List.of("name", "limit", "per")) {
            if (!block.get(required).hasValue()) {
                block.get(required)
                        .reject("A quota needs name, limit and per, as in {name: calls, limit: 1000, per: month}.");
            }
        }
        String name = name(block.get("name"));

        List<Selector> selectors = RateRuleReader.keyedBy(block, selectors(block.get("selectors")));
        Charge charge = ChargeReader.read(block, rules.prices());
        Unit unit = Charge.unitOf(charge);
        Optional.ofNullable(name).ifPresent(own -> units.putIfAbsent(own, unit));
        long limit = ValueParsers.amount(block.get("limit"), unit, 0, 0);
        CalendarUnit per = ValueParsers.choice(block.get("per"), CalendarUnit.MONTH);
        ZoneId zone = Objects.requireNonNullElse(ValueParsers.zone(block.get("zone")), ZoneId.of("UTC"));
        boolean overage = ValueParsers.flag(block.get("overage"), false);
        List<Integer> warnAt = warnAt(block.get("warn-at"), overage);
        long cost = ValueParsers.amount(block.get("cost"), unit, 0, 1);
        if (cost > limit && limit > 0 && !overage) {
            block.get("cost")
                    .reject("No request could ever pass. Lower the cost to " + unit.shown(limit)
                            + ", or raise the limit.");
        }
        ReportBy reportBy = reportBy(block.get("report-by"));
        Store store = RateRuleReader.store(block.get("store"), rules.defaultStore(), rules.redisAvailable());
        if (name == null || node.mistakeCount() != before) {
            return null;
        }
        QuotaOptions quota = new QuotaOptions(
                name,
                selectors,
                limit,
                per,
                zone,
                warnAt,
                overage,
                block.get("cost").hasValue() ? Long.valueOf(cost) : null,
                charge,
                store,
                reportBy);
        checkAgainst(
                firstByName.computeIfAbsent(name, absent -> new First(quota, node.property())),
                quota,
                block,
                property -> true);
        return quota;
    }

    /** It may repeat what the quotas of its name say, but all of that comes from them. */
    private @Nullable QuotaOptions costOnly(ConfigNode.Block block) {
        String name = name(block.get("name"));
        long cost = ValueParsers.wholeNumber(block.get("cost"), 0, QuotaOptions.MAX_LIMIT, 1);
        for (String property : List.of("zone", "warn-at", "overage")) {
            if (block.get(property).hasValue()) {
                block.get(property).reject("An item with no limit only sets a cost. Remove this, or give it a limit.");
            }
        }
        if (name == null) {
            return null;
        }
        QuotaOptions item = new QuotaOptions(
                name,
                RateRuleReader.keyedBy(block, selectors(block.get("selectors"))),
                QuotaOptions.NO_LIMIT,
                ValueParsers.choice(block.get("per"), CalendarUnit.MONTH),
                ZoneOffset.UTC,
                List.of(),
                false,
                cost,
                ChargeReader.read(block, rules.prices()),
                RateRuleReader.store(block.get("store"), Store.LOCAL, rules.redisAvailable()),
                reportBy(block.get("report-by")));
        costs.add(new Cost(item, block));
        return new QuotaOptions(
                name,
                List.of(),
                QuotaOptions.NO_LIMIT,
                item.per(),
                item.zone(),
                List.of(),
                false,
                cost,
                null,
                Store.LOCAL,
                ReportBy.NOTHING);
    }

    /** Call it once all policies are read. */
    void checkCosts() {
        for (Cost cost : costs) {
            First first = firstByName.get(cost.item().name());
            if (first != null && first.options().unit() == Unit.MONEY) {
                cost.block()
                        .get("cost")
                        .reject(
                                "This quota counts money, and the response says what a request costs. Remove this item.");
            } else if (first != null) {
                checkAgainst(
                        first,
                        cost.item(),
                        cost.block(),
                        property -> !cost.block().get(property).entries().isEmpty());
            } else if (!units.containsKey(cost.item().name())) {
                cost.block()
                        .get("limit")
                        .reject("No quota named '" + cost.item().name()
                                + "' has a limit. Give this one a limit and per, or correct its name. "
                                + SpellingSuggestions.suggest(cost.item().name(), units.keySet()));
            }
        }
    }

    private ReportBy reportBy(ConfigNode list) {
        List<ConfigNode> items = list.values();
        List<Selector> selectors = items.stream()
                .filter(item -> !isDay(item))
                .map(item -> rules.selectors().selector(item, Split.DAY))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (selectors.size() > RateRule.MAX_SELECTORS) {
            list.reject("Use at most " + RateRule.MAX_SELECTORS + " selectors.");
        }
        return new ReportBy(items.stream().anyMatch(QuotaReader::isDay), selectors);
    }

    private static boolean isDay(ConfigNode item) {
        return item.entries().size() == 1
                && item.entries().get(0).path().isEmpty()
                && Split.DAY.equalsIgnoreCase(item.text());
    }

    private @Nullable String name(ConfigNode node) {
        String name = ValueParsers.parse(
                node,
                "Name a quota with up to 64 letters, digits, dashes and underscores.",
                text -> text.matches("[A-Za-z0-9_-]{1,64}") ? text : null);
        String twin = name == null ? null : names.putIfAbsent(RelaxedNames.relaxed(name), name);
        if (twin != null && !twin.equals(name)) {
            node.reject("Another quota is named '" + twin
                    + "'. Spell them alike to share their usage, or else name them apart.");
        }
        return name;
    }

    private List<Selector> selectors(ConfigNode list) {
        if (list.isBlank()) {
            list.reject("This is blank. Write [] for a count that all share, or remove it for one for each consumer.");
        }
        return list.entries().isEmpty()
                ? List.of(Selector.CREDENTIAL)
                : rules.selectors().read(list);
    }

    private static List<Integer> warnAt(ConfigNode list, boolean overage) {
        int highest = overage ? HIGHEST_PERCENT : 100;
        List<Integer> percents = ValueParsers.each(
                list,
                item -> ValueParsers.parse(
                        item,
                        "Write a whole percentage from 1% to " + highest + "%, with its sign, such as 80%.",
                        text -> {
                            int percent = text.matches("\\d{1,4}\\s*%")
                                    ? Integer.parseInt(text.replace("%", "").strip())
                                    : 0;
                            return percent >= 1 && percent <= highest ? percent : null;
                        }));
        if (percents.size() > MOST_WARNINGS) {
            list.reject("List at most " + MOST_WARNINGS + " percentages.");
        }
        return percents.stream().distinct().sorted().toList();
    }

    private static void checkAgainst(
            First first, QuotaOptions quota, ConfigNode.Block block, Predicate<String> compared) {
        Map<String, Function<QuotaOptions, @Nullable Object>> shared = new LinkedHashMap<>();
        shared.put("per", QuotaOptions::per);
        shared.put("selectors", QuotaOptions::selectors);
        shared.put("charge", QuotaOptions::charge);
        shared.put("report-by", each -> Set.copyOf(each.reportBy().names()));
        shared.put("store", QuotaOptions::store);
        shared.forEach((property, value) -> {
            if (compared.test(property) && !Objects.equals(value.apply(quota), value.apply(first.options()))) {
                block.get(property)
                        .reject("Quotas named '" + quota.name() + "' share their usage, but " + first.property()
                                + " differs in " + property + (property.equals("selectors") ? " or ignore-case" : "")
                                + ". Make them alike, or rename one.");
            }
        });
    }
}
