package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One override in force. It has one of {@code address}, {@code consumer} and {@code policy}.
 *
 * @param shared false while Redis has not got an override that is for the fleet; null for one of this instance alone
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record OverrideView(
        String kind,
        @Nullable String address,
        @Nullable String consumer,
        @Nullable String policy,
        @Nullable Double factor,
        String operator,
        String reason,
        String since,
        String until,
        long seconds,
        boolean fleet,
        @Nullable Boolean shared) {

    public static OverrideView of(OperatorOverride override, Generations generations, Clock clock) {
        OperatorOverride.Kind kind = override.id().kind();
        OperatorOverride.Details details = override.details();
        Target target = override.id().target();
        String text = Targets.textOf(target);
        Duration left = override.timeLeft(generations.state().overrides().now());
        Fleet fleet = generations.fleet();
        return new OverrideView(
                kind.label(),
                target instanceof Target.Network ? text : null,
                target instanceof Target.ConsumerName ? text : null,
                target instanceof Target.PolicyName ? text : null,
                kind == OperatorOverride.Kind.BOOST || kind == OperatorOverride.Kind.PIN ? details.factor() : null,
                details.operator(),
                details.reason(),
                details.since().truncatedTo(ChronoUnit.SECONDS).toString(),
                clock.instant().plus(left).truncatedTo(ChronoUnit.SECONDS).toString(),
                Phrases.seconds(left),
                details.fleet(),
                (details.fleet() && fleet != null) ? !fleet.isUnshared(override.id()) : null);
    }
}
