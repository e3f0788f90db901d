package io.github.headgate.cli.internal.config;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says in a line what a policy limits, so that a reader can see that it was read as meant. */
public final class PolicyText {

    private PolicyText() {}

    public static String of(Policy policy) {
        List<String> parts = new ArrayList<>();
        if (policy.requireConsumer()) {
            parts.add("requires a consumer");
        }
        policy.rateLimits()
                .forEach(rule ->
                        parts.add(rule.windows().stream().map(PolicyText::of).collect(Collectors.joining(" and "))
                                + by(rule.selectors())
                                + cost(rule.cost(), rule.charge())));
        policy.quotas().forEach(quota -> parts.add(of(quota)));
        policy.inFlight().forEach(limit -> parts.add(limit.limit() + " in flight" + by(limit.selectors())));
        if (policy.adaptive() != null) {
            parts.add("adaptive");
        }
        AdaptiveConcurrencyLimitOptions concurrency = policy.concurrency();
        if (concurrency != null) {
            parts.add("concurrency by " + concurrency.algorithm().name().toLowerCase(Locale.ROOT));
        }
        return (parts.isEmpty() ? "no limits" : String.join("; ", parts))
                + (policy.when().isEmpty() && policy.unless().isEmpty() ? "" : ", with conditions")
                + (policy.dryRun() ? ", as a dry run" : "");
    }

    /** In the text form. */
    private static String of(QuotaOptions quota) {
        if (!quota.hasLimit()) {
            return "a cost of " + quota.cost() + " in quota " + quota.name();
        }
        String per = quota.per() == CalendarUnit.LIFETIME
                ? " in all"
                : " each " + quota.per().label();
        return "quota " + quota.name() + " of " + quota.unit().shown(quota.limit()) + per + by(quota.selectors())
                + cost(quota.cost(), quota.charge());
    }

    public static String of(Window window) {
        return window.unit().shown(window.requests()) + "/" + Text.duration(window.per())
                + (window.burst() == window.requests()
                        ? ""
                        : " (burst " + window.unit().shown(window.burst()) + ")");
    }

    private static String by(List<Selector> selectors) {
        return selectors.isEmpty()
                ? " for all together"
                : selectors.stream().map(Selector::label).collect(Collectors.joining(" and ", " by ", ""));
    }

    private static String cost(long cost, @Nullable Charge charge) {
        BodyPrice price = charge == null ? null : charge.price();
        String in = price instanceof BodyPrice.Tokens
                ? "in tokens "
                : price == null || price.currency() == null ? "" : "in " + price.currency() + " ";
        return (cost == 1 ? "" : " at a cost of " + Charge.unitOf(charge).shown(cost))
                + (charge == null ? "" : ", charged " + in + "after the response");
    }
}
