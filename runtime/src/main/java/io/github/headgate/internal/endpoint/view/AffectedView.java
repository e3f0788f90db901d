package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** How many of one client's or one endpoint's requests a policy has refused or kept waiting lately. These are estimates from below. */
public record AffectedView(String name, long limited, long shed, long waited, long wouldRefuse) {

    private static final int MOST_SHOWN = 32;

    /** The most affected first. */
    static List<AffectedView> all(ActivePolicy policy, Function<AffectedRequests.Counts, Map<String, Long>> names) {
        Map<String, Map<AffectedRequests.Effect, Long>> byName = new TreeMap<>();
        policy.state()
                .affected
                .counts(policy.now())
                .forEach((group, counts) -> names.apply(counts)
                        .forEach((name, count) -> byName.computeIfAbsent(
                                        name, absent -> new EnumMap<>(AffectedRequests.Effect.class))
                                .merge(group.effect(), count, Long::sum)));
        return byName.entrySet().stream()
                .map(entry -> of(entry.getKey(), effect -> entry.getValue().getOrDefault(effect, 0L)))
                .sorted(Comparator.comparingLong(
                                (AffectedView view) -> view.limited + view.shed + view.waited + view.wouldRefuse)
                        .reversed())
                .limit(MOST_SHOWN)
                .toList();
    }

    private static AffectedView of(String name, ToLongFunction<AffectedRequests.Effect> count) {
        return new AffectedView(
                name,
                count.applyAsLong(AffectedRequests.Effect.LIMITED),
                count.applyAsLong(AffectedRequests.Effect.SHED)
                        + count.applyAsLong(AffectedRequests.Effect.UNAVAILABLE),
                count.applyAsLong(AffectedRequests.Effect.WAITED),
                count.applyAsLong(AffectedRequests.Effect.WOULD_REFUSE));
    }
}
