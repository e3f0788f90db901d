package io.github.headgate.core.admission;

import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.ConditionMatch;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows the pipeline a request that came through the deprecated methods of {@link Generation}. */
@SuppressWarnings("deprecation")
record RequestAdapter(Request request) implements RequestView {

    @Override
    public String address() {
        return request.address();
    }

    @Override
    public @Nullable String valueOf(Selector selector) {
        return request.valueOf(selector);
    }

    @Override
    public Placement placement() {
        return new Placement(null, "", List.of(), request.service(), List.of());
    }

    @Override
    public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        return ConditionMatch.of(request.meetsConditionsOf(policy.options()));
    }
}
