package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.generation.Generations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Pins and dry runs, which hold for every client of a policy. */
record PolicyActions(Generations generations, OverrideWriter writer) {

    private static final Duration USUAL = Duration.ofMinutes(15);
    private static final Duration LONGEST = Duration.ofHours(24);
    private static final double LARGEST_FACTOR = 1e6;
    private static final List<String> OF_A_PIN = List.of("factor", "duration", "fleet", "reason", Answers.PREVIEW);
    private static final List<String> OF_A_DRY_RUN = List.of("duration", "fleet", "reason", Answers.PREVIEW);

    Map<String, Object> act(OperatorOverride.Kind kind, ActivePolicy policy, String operator, Fields fields) {
        boolean pin = kind == OperatorOverride.Kind.PIN;
        if (fields.has("address") || fields.has("consumer")) {
            throw new BadRequestException(
                    kind.label()
                            + " holds for every client of the policy, and takes no address or consumer. For one client, use overrides/boost or overrides/ban");
        }
        fields.allowOnly(kind.label(), pin ? OF_A_PIN : OF_A_DRY_RUN);
        Duration time = Objects.requireNonNullElse(OverrideWriter.durationIn(fields, LONGEST, "24h"), USUAL);
        double factor = pin ? factorIn(fields, time) : 1;
        OperatorOverride.Id id = new OperatorOverride.Id(kind, new Target.PolicyName(policy.name()));
        OperatorOverride before = writer.inForce(id);
        boolean fleet = isForFleet(fields.flag("fleet"), before, time);
        String idle = whyNothingChanges(pin, policy, before != null, time, fleet);
        if (idle != null) {
            return Answers.nothingChanged(idle, Map.of("seconds", 0));
        }
        if (Answers.isPreview(fields)) {
            return Answers.preview(effectOf(pin, policy, factor, time) + ", " + writer.reach(fleet) + ".");
        }
        return writer.write(id, factor, operator, OverrideWriter.reasonIn(fields), fleet, time);
    }

    private static double factorIn(Fields fields, Duration time) {
        String must = "above 0 and at most a million, such as 0.5";
        Double factor = fields.read(
                "factor",
                must,
                text -> Double.parseDouble(text) > 0 && Double.parseDouble(text) <= LARGEST_FACTOR
                        ? Double.valueOf(text)
                        : null);
        if (factor == null && !time.isZero()) {
            throw new BadRequestException("Give a factor " + must);
        }
        return Objects.requireNonNullElse(factor, 1.0);
    }

    /** An end is for wherever the override holds. */
    private boolean isForFleet(@Nullable Boolean asked, @Nullable OperatorOverride before, Duration time) {
        boolean fleetHasOne = before != null && before.details().fleet();
        if (Boolean.TRUE.equals(asked) && generations.fleet() == null) {
            throw new BadRequestException(
                    "fleet needs Redis, which this gateway does not use. Set headgate.store: redis, or leave fleet out");
        }
        if (fleetHasOne && (asked == null ? !time.isZero() : !asked)) {
            throw new BadRequestException(
                    "The whole fleet has this override already, so it cannot be changed for one instance. Add fleet: true");
        }
        return fleetHasOne || Boolean.TRUE.equals(asked);
    }

    /** Null if something does. Other instances may run other settings, or have overrides of their own. */
    private static @Nullable String whyNothingChanges(
            boolean pin, ActivePolicy policy, boolean recorded, Duration time, boolean fleet) {

        boolean inForce = recorded
                || (pin ? policy.pinInForce() != null : !policy.suspendedFor().isZero());
        if (!pin && policy.options().dryRun() && !recorded) {
            return "the policy is a dry run by its configuration"
                    + (time.isZero() ? ". To enforce it, remove dry-run there" : " already");
        }
        if (time.isZero() && !inForce && !fleet) {
            return pin ? "the factor is not pinned" : "no operator has made the policy a dry run";
        }
        return pin && !time.isZero() && policy.options().rateLimits().isEmpty()
                ? "the factor scales rate limits, and the policy has none"
                : null;
    }

    private static String effectOf(boolean pin, ActivePolicy policy, double factor, Duration time) {
        String everyone = "Every client of " + policy.name();
        if (time.isZero()) {
            return everyone + (pin ? " gets its usual rate limits again" : " is held to its limits again");
        }
        return everyone
                + (pin
                        ? " gets " + Figures.percent(factor) + " of its rate limits"
                        : " passes it, whatever its limits and the upstream's load,")
                + " for " + Phrases.time(time);
    }
}
