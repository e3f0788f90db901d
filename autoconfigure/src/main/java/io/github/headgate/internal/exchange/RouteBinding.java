package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.routing.RouteFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One route, with what follows from it under the running generation, worked out once for all of its requests. */
public final class RouteBinding {

    private record Placed(Generation generation, Placement placement) {}

    public final RouteFacts facts;
    final boolean loadBalanced;
    final boolean servedHere;
    private volatile @Nullable Placed placed;

    public RouteBinding(RouteFacts facts) {
        this.facts = facts;
        this.loadBalanced = "lb".equals(facts.uri().getScheme());
        this.servedHere = facts.isServedHere();
    }

    /** For a request that came through no listener. */
    Placement placementIn(Generation running) {
        Placed latest = placed;
        if (latest == null || !latest.generation.equals(running)) {
            latest = new Placed(running, running.place(facts, List.of()));
            placed = latest;
        }
        return latest.placement;
    }
}
