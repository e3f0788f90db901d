package io.github.headgate.gateway;

import io.github.headgate.core.admission.Decision;
import io.github.headgate.spi.Verdict;
import io.micrometer.common.KeyValue;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;

/** Leaves the decision where others can find it: in the exchange, and on the server's trace span. */
final class Verdicts {

    private static final Verdict ALLOWED = new Verdict(Verdict.Result.ALLOWED, null);

    private Verdicts() {}

    static void publish(ServerWebExchange exchange, Decision decision) {
        Verdict verdict = of(decision);
        exchange.getAttributes().put(Verdict.ATTRIBUTE, verdict);
        // High-cardinality values reach spans only; the others would also become tags of the gateway's own meters.
        ServerRequestObservationContext.findCurrent(exchange.getAttributes()).ifPresent(observation -> {
            observation.addHighCardinalityKeyValue(
                    KeyValue.of("headgate.outcome", verdict.result().label()));
            if (verdict.policy() != null) {
                observation.addHighCardinalityKeyValue(KeyValue.of("headgate.policy", verdict.policy()));
            }
        });
    }

    private static Verdict of(Decision decision) {
        if (decision instanceof Decision.Refused refused) {
            return new Verdict(
                    refused instanceof Decision.Limited ? Verdict.Result.LIMITED : Verdict.Result.SHED,
                    refused.policy());
        }
        return decision.wouldReject().isEmpty()
                ? ALLOWED
                : new Verdict(
                        Verdict.Result.WOULD_REJECT, decision.wouldReject().get(0));
    }
}
