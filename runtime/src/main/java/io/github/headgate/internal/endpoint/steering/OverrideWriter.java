package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.OverrideView;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.usage.FileStore;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets and ends overrides, here and in the fleet or the usage file, and says how far each has reached. */
record OverrideWriter(Generations generations, AuditLog audit, Clock clock) {

    private static final int LONGEST_REASON = 500;

    /** Null if there is none. The store is asked first, so that one can be ended the moment after it was set elsewhere. */
    @Nullable
    OperatorOverride inForce(OperatorOverride.Id id) {
        Fleet fleet = generations.fleet();
        if (fleet != null) {
            fleet.refresh();
        } else {
            file().refresh();
        }
        return generations.state().overrides().inForce(id);
    }

    /** Null if the field is left out. */
    static @Nullable Duration durationIn(Fields fields, Duration longest, String longestAsWritten) {
        return fields.read(
                "duration",
                "a number with a unit and at most " + longestAsWritten + ", such as 10m; 0s ends the override",
                text -> {
                    Duration time = ValueParsers.spelledDuration(text);
                    return time != null && time.compareTo(longest) <= 0 ? time : null;
                });
    }

    static String reasonIn(Fields fields) {
        return Objects.requireNonNullElse(
                fields.read(
                        "reason",
                        "at most " + LONGEST_REASON + " characters",
                        text -> text.length() <= LONGEST_REASON ? text : null),
                "");
    }

    /** Such as "on all 3 instances". */
    String reach(boolean fleet) {
        FleetStore.Status store = generations.storeStatus();
        if (!fleet || store == null) {
            return "on this instance";
        }
        if (store.problem() != null) {
            return "on this instance now, and on the others once Redis is back";
        }
        return store.instances() == 1
                ? "on this instance and any that joins"
                : "on all " + store.instances() + " instances";
    }

    Map<String, Object> write(
            OperatorOverride.Id id, double factor, String operator, String reason, boolean forFleet, Duration time) {
        OperatorOverride before = generations.state().overrides().inForce(id);
        OperatorOverride override = generations
                .state()
                .overrides()
                .set(id, new OperatorOverride.Details(factor, operator, reason, clock.instant(), forFleet), time);
        if (override == null) {
            throw new BadRequestException(
                    "There are " + Phrases.count(OverrideTable.MOST_OVERRIDES, "override")
                            + " already, counting those that were ended before their time. Use ranges, or wait until some have run out");
        }
        Fleet fleet = generations.fleet();
        Map<String, Object> more = new HashMap<>(Map.of("seconds", Phrases.seconds(time), "fleet", forFleet));
        if (before != null && !time.isZero()) {
            more.put("replaced", OverrideView.of(before, generations, clock));
        }
        if (forFleet && fleet != null && !fleet.share(override)) {
            more.put(
                    "warning",
                    "Redis did not answer, so this holds on this instance only. The others get it once Redis is back, unless this instance stops first.");
        }
        String unsaved = !forFleet && id.isForClients() ? file().keep(override) : null;
        if (unsaved != null) {
            more.put(
                    "warning",
                    "This holds now, but could not be saved, so a restart would undo it until it is. " + unsaved);
        }
        return Answers.done(audit.record(policyOf(id), operator, describe(override, time), reason), more);
    }

    private FileStore file() {
        return generations.planServices().stores().file();
    }

    void noteArrival(OperatorOverride override) {
        OperatorOverride.Details details = override.details();
        Duration left = override.timeLeft(generations.state().overrides().now());
        audit.recordFromAnotherInstance(
                policyOf(override.id()), details.operator(), describe(override, left), details.reason());
    }

    private static String policyOf(OperatorOverride.Id id) {
        return id.target() instanceof Target.PolicyName policy ? policy.name() : "";
    }

    private static String describe(OperatorOverride override, Duration time) {
        String target = Targets.textOf(override.id().target());
        String factor = Figures.rounded(override.details().factor());
        if (time.isZero()) {
            return switch (override.id().kind()) {
                case BAN -> "ended the ban of " + target;
                case BOOST -> "ended the boost of " + target;
                case PIN -> "unpinned the factor";
                case DRY_RUN -> "ended the dry run";
            };
        }
        return switch (override.id().kind()) {
                    case BAN -> "banned " + target;
                    case BOOST -> "boosted " + target + " by a factor of " + factor;
                    case PIN -> "pinned the factor at " + factor;
                    case DRY_RUN -> "switched to a dry run";
                }
                + " for " + Phrases.time(time);
    }
}
