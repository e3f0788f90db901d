package io.github.headgate.internal.endpoint.lookup;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.admission.Places;
import io.github.headgate.internal.endpoint.view.KeyView;
import io.github.headgate.internal.endpoint.view.LimiterView;
import io.github.headgate.internal.endpoint.view.OverrideView;
import io.github.headgate.internal.endpoint.view.QuotaView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a client or a request meets, and what it has left.
 *
 * @param route empty if it reaches none, and for a client alone, whose policies name their routes
 * @param routes for a client alone, what it gets on each route
 * @param assumptions all that was not given or cannot be known, and by which a real request could fare otherwise
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Explanation(
        String route,
        String service,
        List<String> listeners,
        String endpoint,
        String address,
        @Nullable String consumer,
        Outcome outcome,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Outcome> routes,
        List<String> assumptions,
        List<OverrideView> overrides,
        List<Finding> policies) {

    /**
     * What a request would get now.
     *
     * @param status null if it would pass
     * @param policies those that would refuse it
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Outcome(
            boolean refused,
            @Nullable Integer status,
            List<String> policies,
            long retryAfterSeconds,
            String sentence) {}

    /**
     * One policy. It comes again for a route on which its keys or its status are others.
     *
     * @param status "applies", or why the policy does not
     * @param routes empty for a request that reaches none
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Finding(
            String policy,
            String level,
            boolean applies,
            String status,
            boolean dryRun,
            double factor,
            List<String> routes,
            List<KeyView> keys,
            List<QuotaView.KeyUsage> quotas,
            List<Places.Key> inFlight,
            @Nullable LimiterView concurrency) {}
}
