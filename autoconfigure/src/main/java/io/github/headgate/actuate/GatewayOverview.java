package io.github.headgate.actuate;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The whole gateway as the endpoint shows it. {@code errors} counts the faults that let a request through. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record GatewayOverview(
        long generation,
        long liveKeys,
        long evictions,
        long errors,
        @Nullable String reloadError,
        @Nullable Redis redis,
        Map<String, PolicyView> policies) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Redis(
            boolean up,
            int instances,
            long calls,
            long failures,
            @Nullable String problem) {}

    static GatewayOverview of(Generations generations, Notices notices) {
        long generation = generations.current().core().number();
        Map<String, PolicyView> policies = new LinkedHashMap<>();
        generations.policies().forEach(handle -> policies.put(handle.policy().name(), PolicyView.of(handle, false)));
        RemoteStore.Status store = generations.storeStatus();
        return new GatewayOverview(
                generation,
                policies.values().stream().mapToLong(PolicyView::liveKeys).sum(),
                policies.values().stream().mapToLong(PolicyView::evictions).sum(),
                notices.faults(),
                generations.reloadError(),
                store == null
                        ? null
                        : new Redis(
                                store.problem() == null,
                                store.instances(),
                                store.calls(),
                                store.failures(),
                                store.problem()),
                policies);
    }
}
