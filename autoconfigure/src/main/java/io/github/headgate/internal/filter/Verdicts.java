package io.github.headgate.internal.filter;

import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.spi.Verdict;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;

/** Leaves a decision where others can find it: in the exchange, and on the server's trace span. */
final class Verdicts {

    private static final Verdict ALLOWED = new Verdict(Verdict.Result.ALLOWED, null);

    private static final Map<Verdict.Result, KeyValue> OUTCOMES = Stream.of(Verdict.Result.values())
            .collect(Collectors.toUnmodifiableMap(
                    result -> result, result -> KeyValue.of("headgate.outcome", result.label())));

    private Verdicts() {}

    static void publish(ServerWebExchange exchange, Ticket ticket, List<String> wouldReject) {
        Verdict verdict = verdictOf(ticket, wouldReject);
        exchange.getAttributes().put(Verdict.ATTRIBUTE, verdict);
        // High-cardinality values reach spans only; the others would also become tags of the gateway's own meters.
        if (exchange.getAttribute(ServerRequestObservationContext.CURRENT_OBSERVATION_CONTEXT_ATTRIBUTE)
                instanceof Observation.Context observation) {
            observation.addHighCardinalityKeyValue(Objects.requireNonNull(OUTCOMES.get(verdict.result())));
            if (verdict.policy() != null) {
                observation.addHighCardinalityKeyValue(KeyValue.of("headgate.policy", verdict.policy()));
            }
        }
    }

    private static Verdict verdictOf(Ticket ticket, List<String> wouldReject) {
        if (ticket.isRefused()) {
            Rejection rejection = ticket.findings().rejection();
            return new Verdict(
                    rejection.reason().blamesClient() ? Verdict.Result.LIMITED : Verdict.Result.SHED,
                    rejection.policy());
        }
        return wouldReject.isEmpty() ? ALLOWED : new Verdict(Verdict.Result.WOULD_REJECT, wouldReject.get(0));
    }
}
