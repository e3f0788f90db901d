package io.github.headgate.cli.internal.replay;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.settings.PlanSettings;
import io.github.headgate.internal.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a configuration reads of a request besides the fields that every log has. */
public final class LogNeeds {

    private LogNeeds() {}

    /** In lower case. */
    public static List<String> headers(Settings settings) {
        HeadgateProperties properties = settings.properties();
        Stream.Builder<String> names = Stream.builder();
        properties
                .policySet()
                .policies()
                .forEach(policy -> headersOf(policy, settings.plans()).forEach(names));
        if (!properties.apiKeyOwners().isEmpty()) {
            names.add(properties.client().apiKeyHeader());
        }
        if (!properties.client().trustedProxies().isEmpty()) {
            names.add(properties.client().addressHeader());
        }
        return names.build()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
    }

    public static boolean query(Settings settings) {
        return settings.properties().policySet().policies().stream()
                .flatMap(policy -> selectorsOf(policy, settings.plans()))
                .anyMatch(selector -> selector.kind() == Selector.Kind.QUERY
                        && ExtendedSelectors.cookieName(selector) == null
                        && ExtendedSelectors.bodyField(selector) == null);
    }

    /** In lower case. */
    static Stream<String> headersOf(Policy policy, PlanSettings plans) {
        Stream<String> selected = selectorsOf(policy, plans)
                .filter(selector ->
                        selector.kind() == Selector.Kind.HEADER || ExtendedSelectors.cookieName(selector) != null)
                .map(selector -> selector.kind() == Selector.Kind.HEADER ? selector.name() : "cookie");
        Stream<String> tested =
                Stream.of(policy.when(), policy.unless()).flatMap(conditions -> conditions.headers().keySet().stream());
        return Stream.concat(selected, tested).map(name -> name.toLowerCase(Locale.ROOT));
    }

    /** Those of its rate limits and quotas, without {@code ignore-case}. */
    static Stream<Selector> selectorsOf(Policy policy, PlanSettings plans) {
        return Stream.concat(
                        policy.rateLimits().stream().map(RateRule::selectors),
                        plans.quotasOf(policy.name()).stream().map(QuotaOptions::selectors))
                .flatMap(List::stream)
                .map(ExtendedSelectors::plain)
                .distinct();
    }
}
