package io.github.headgate.internal.endpoint.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import java.time.Clock;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the overrides in force a few at a time, since a view of each would not fit in a small heap. */
public record OverridePages(Generations generations, Clock clock) {

    private static final int MOST_ROWS = 1000;

    private static final Comparator<Target.Network> BY_ADDRESS = Comparator.comparing(Target.Network::ipv6)
            .thenComparingLong(network -> network.high() ^ Long.MIN_VALUE)
            .thenComparingLong(network -> network.low() ^ Long.MIN_VALUE)
            .thenComparingInt(Target.Network::prefix);

    /** An override keeps its place in this order when it is renewed, so no page misses or repeats one. */
    private static final Comparator<OperatorOverride.Id> BY_TARGET = Comparator.comparing(
                    OperatorOverride.Id::target, OverridePages::compare)
            .thenComparing(OperatorOverride.Id::kind);

    private static final Comparator<OperatorOverride> NEWEST_FIRST = Comparator.comparing(
                    (OperatorOverride override) -> override.id().target() instanceof Target.PolicyName)
            .thenComparingLong(OperatorOverride::version)
            .reversed();

    /** The answer of {@code reports/overrides}. {@code next} gives the following page, and is null on the last. */
    public record Page(
            List<OverrideView> overrides, @Nullable String next) {}

    /** Those of policies, of consumers and of addresses, each in ascending order. */
    public Page page(@Nullable String next) {
        OperatorOverride.Id last = next == null ? null : parse(next);
        List<OperatorOverride> rows = FirstRows.of(
                MOST_ROWS + 1,
                Comparator.comparing(OperatorOverride::id, BY_TARGET),
                generations.state().overrides().inForce().stream()
                        .filter(override -> last == null || BY_TARGET.compare(override.id(), last) > 0));
        return new Page(
                views(rows.stream().limit(MOST_ROWS)),
                rows.size() > MOST_ROWS ? textOf(rows.get(MOST_ROWS - 1).id()) : null);
    }

    /** Those of policies first, then the newest. */
    public List<OverrideView> newest(int most, List<OperatorOverride> among) {
        return views(FirstRows.of(most, NEWEST_FIRST, among.stream()).stream());
    }

    private List<OverrideView> views(Stream<OperatorOverride> overrides) {
        return overrides
                .map(override -> OverrideView.of(override, generations, clock))
                .toList();
    }

    private static int compare(Target one, Target other) {
        if (one instanceof Target.Network first && other instanceof Target.Network second) {
            return BY_ADDRESS.compare(first, second);
        }
        int byField = Targets.fieldOf(other).compareTo(Targets.fieldOf(one));
        return byField != 0 ? byField : Targets.textOf(one).compareTo(Targets.textOf(other));
    }

    private static String textOf(OperatorOverride.Id id) {
        String text = String.join(" ", id.kind().name(), Targets.fieldOf(id.target()), Targets.textOf(id.target()));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }

    private static OperatorOverride.Id parse(String next) {
        try {
            String[] parts = new String(Base64.getUrlDecoder().decode(next), UTF_8).split(" ", 3);
            return new OperatorOverride.Id(
                    OperatorOverride.Kind.valueOf(parts[0]), Objects.requireNonNull(Targets.parse(parts[1], parts[2])));
        } catch (RuntimeException malformed) {
            throw new BadRequestException("next must be as the page before gave it");
        }
    }
}
