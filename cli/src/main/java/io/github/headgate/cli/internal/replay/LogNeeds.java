package io.github.headgate.cli.internal.replay;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a configuration reads of a request besides the fields that every log has. */
public final class LogNeeds {

    private LogNeeds() {}

    /** In lower case. */
    public static List<String> headers(Settings settings) {

        Stream.Builder<String> names = Stream.builder();
        settings.policySet().policies().forEach(policy -> headersOf(policy).forEach(names));
        if (!settings.apiKeyOwners().isEmpty()) {
            settings.client().apiKeyHeaders().forEach(names);
        }
        if (!settings.client().trustedProxies().isEmpty()) {
            names.add(settings.client().addressHeader());
        }
        return names.build()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
    }

    public static boolean query(Settings settings) {
        return settings.policySet().policies().stream()
                .flatMap(LogNeeds::selectorsOf)
                .anyMatch(selector -> selector.kind() == Selector.Kind.QUERY);
    }

    /** In lower case. */
    static Stream<String> headersOf(Policy policy) {
        Stream<String> selected = selectorsOf(policy)
                .filter(selector -> selector.kind() == Selector.Kind.HEADER || selector.kind() == Selector.Kind.COOKIE)
                .map(selector -> selector.kind() == Selector.Kind.HEADER ? selector.name() : "cookie");
        Stream<String> tested =
                Stream.of(policy.when(), policy.unless()).flatMap(conditions -> conditions.headers().keySet().stream());
        return Stream.concat(selected, tested).map(name -> name.toLowerCase(Locale.ROOT));
    }

    /** Those of its rate limits and quotas, without {@code ignore-case}. */
    static Stream<Selector> selectorsOf(Policy policy) {
        return Stream.concat(
                        policy.rateLimits().stream().map(RateRule::selectors),
                        policy.quotas().stream().map(QuotaOptions::selectors))
                .flatMap(List::stream)
                .map(Selector::plain)
                .distinct();
    }
}
