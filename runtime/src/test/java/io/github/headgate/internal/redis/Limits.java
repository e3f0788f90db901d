package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Short ways to write limits that are counted in Redis, and policies of them. */
final class Limits {
    static final List<Selector> BY_IP = List.of(Selector.IP);
    static final List<Selector> BY_CONSUMER = List.of(Selector.CREDENTIAL);

    private Limits() {}

    static Window perMinute(long requests) {
        return new Window(requests, Duration.ofMinutes(1));
    }

    static Window perHour(long requests) {
        return new Window(requests, Duration.ofHours(1));
    }

    static RateRule rate(List<Selector> selectors, Window... windows) {
        return new RateRule(selectors, List.of(windows), 1, null, Duration.ZERO, Store.REDIS);
    }

    static QuotaOptions quota(String name, List<Selector> selectors, long limit, Charge charge) {
        return new QuotaOptions(
                name,
                selectors,
                limit,
                CalendarUnit.MONTH,
                ZoneId.of("UTC"),
                List.of(),
                false,
                null,
                charge,
                Store.REDIS,
                ReportBy.NOTHING);
    }

    static InFlightOptions places(List<Selector> selectors, long limit) {
        return new InFlightOptions(selectors, limit, Duration.ZERO, Store.REDIS);
    }

    static Policy byIp(String name, Window... windows) {
        return policy(name, rate(BY_IP, windows));
    }

    static Policy policy(String name, KeyedLimit... limits) {
        return policy(name, false, limits);
    }

    static Policy dryRun(String name, KeyedLimit... limits) {
        return policy(name, true, limits);
    }

    private static Policy policy(String name, boolean dryRun, KeyedLimit... limits) {
        return new Policy(
                name,
                dryRun,
                Set.of(),
                false,
                only(RateRule.class, limits),
                only(QuotaOptions.class, limits),
                only(InFlightOptions.class, limits),
                null,
                null,
                null,
                Conditions.NONE,
                Conditions.NONE);
    }

    private static <T> List<T> only(Class<T> kind, KeyedLimit... limits) {
        return Stream.of(limits).filter(kind::isInstance).map(kind::cast).toList();
    }
}
