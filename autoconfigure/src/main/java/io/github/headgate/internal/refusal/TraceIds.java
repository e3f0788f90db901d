package io.github.headgate.internal.refusal;

import io.micrometer.observation.Observation;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;

/** Finds the trace that Micrometer Tracing has a request in. The nested class keeps that library optional. */
final class TraceIds {

    private static final boolean TRACING =
            ClassUtils.isPresent("io.micrometer.tracing.Span", TraceIds.class.getClassLoader());

    private TraceIds() {}

    static @Nullable String of(ServerWebExchange exchange) {
        return TRACING
                        && exchange.getAttribute(ServerRequestObservationContext.CURRENT_OBSERVATION_CONTEXT_ATTRIBUTE)
                                instanceof Observation.Context observation
                ? Tracing.traceOf(observation)
                : null;
    }

    private static final class Tracing {

        static @Nullable String traceOf(Observation.Context observation) {
            TracingContext tracing = observation.get(TracingContext.class);
            Span span = tracing == null ? null : tracing.getSpan();
            return span == null || span.context().traceId().isEmpty()
                    ? null
                    : span.context().traceId();
        }
    }
}
