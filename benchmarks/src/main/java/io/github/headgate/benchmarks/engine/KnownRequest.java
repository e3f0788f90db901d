package io.github.headgate.benchmarks.engine;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request whose route, address and consumer are known already. */
public record KnownRequest(String address, @Nullable String consumer) implements RequestView {

    public static final String SERVICE = "orders";
    private static final Placement PLACEMENT = new Placement("orders", List.of(), SERVICE, List.of());

    @Override
    public Placement placement() {
        return PLACEMENT;
    }

    @Override
    public @Nullable String valueOf(Selector selector) {
        return selector.kind() == Selector.Kind.CREDENTIAL ? consumer : null;
    }

    @Override
    public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        return ConditionMatch.EVERY_READING;
    }
}
