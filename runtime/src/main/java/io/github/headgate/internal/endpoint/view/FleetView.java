package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generations;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The instances that share Redis. Requests are by outcome, and are those that met a policy or a ban.
 *
 * @param sameConfiguration among the instances of this application, since others that share its Redis have their own
 * @param unreported the instances that are alive but send no figures, as those of older releases do not
 * @param problem why overrides cannot be exchanged, although Redis is reachable
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FleetView(
        List<Instance> instances,
        Map<String, Long> total,
        Map<String, Double> perSecond,
        boolean sameConfiguration,
        int unreported,
        @Nullable String problem) {

    /** {@code configuration} is a digest of all that it has under {@code headgate}. */
    public record Instance(
            String name,
            boolean self,
            boolean sameApplication,
            String configuration,
            Map<String, Long> total,
            Map<String, Double> perSecond) {}

    /** Null without Redis. */
    public static @Nullable FleetView of(Generations generations) {
        Fleet fleet = generations.fleet();
        FleetStore.Status store = generations.storeStatus();
        if (fleet == null || store == null) {
            return null;
        }
        List<Fleet.Member> members = fleet.members();
        Map<String, Long> total = new TreeMap<>();
        Map<String, Double> perSecond = new TreeMap<>();
        for (Fleet.Member member : members) {
            member.total().forEach((outcome, count) -> total.merge(outcome, count, Long::sum));
            member.perSecond().forEach((outcome, rate) -> perSecond.merge(outcome, rate, Double::sum));
        }
        List<String> own = members.stream()
                .filter(member -> member.id().equals(fleet.ownId()))
                .map(Fleet.Member::application)
                .toList();
        List<Instance> instances = members.stream()
                .map(member -> new Instance(
                        member.name(),
                        member.id().equals(fleet.ownId()),
                        member.application().isEmpty() || own.contains(member.application()),
                        member.configuration(),
                        member.total(),
                        member.perSecond()))
                .toList();
        return new FleetView(
                instances,
                total,
                perSecond,
                instances.stream()
                                .filter(Instance::sameApplication)
                                .map(Instance::configuration)
                                .distinct()
                                .count()
                        <= 1,
                members.isEmpty() ? 0 : Math.max(0, store.instances() - members.size()),
                fleet.problem());
    }
}
