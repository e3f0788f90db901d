package io.github.headgate.internal.response;

import io.github.headgate.core.internal.pipeline.ResponseRules;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.spi.Verdict;
import io.micrometer.common.KeyValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;

/** Carries out a ticket on a response: its headers, its charges and its verdict. */
public final class TicketResponses {

    private static final Verdict ALLOWED = new Verdict(Verdict.Result.ALLOWED, null);

    private TicketResponses() {}

    /**
     * Settles an admitted ticket and writes its headers. The routing filter appends the upstream's headers, so these can
     * replace them only now.
     *
     * @param latest the exchange's last ticket, which is another if the request was forwarded or retried
     */
    public static void onCommit(
            ServerWebExchange exchange, Ticket ticket, Ticket latest, Instant decidedAt, Instant now) {
        ServerHttpResponse response = exchange.getResponse();
        HttpHeaders headers = response.getHeaders();
        if (latest.isRefused()) {
            // Only a refusal at an instance can still be unwritten, if a route's filter commits first. It is no
            // success.
            if (headers.getFirst(HttpHeaders.RETRY_AFTER) == null) {
                response.setStatusCode(HttpStatusCode.valueOf(latest.status()));
                writeHeaders(latest, headers, now, now);
            }
            return;
        }
        ticket.onHeaders();
        if (isRefusedByAnotherLimiter(exchange)) {
            ticket.refundQuotas();
        }
        if (ticket.owesCharges()) {
            ticket.settle(UpstreamCall.receipt(exchange, response));
        }
        write(ticket, headers, ticket.headers(decidedAt, now), keepsFigures(ticket, response));
    }

    /** Such as a route's {@code RequestRateLimiter}, which runs after admission. */
    private static boolean isRefusedByAnotherLimiter(ServerWebExchange exchange) {
        HttpStatusCode status = exchange.getResponse().getStatusCode();
        return status != null && status.value() == 429 && !ServerWebExchangeUtils.isAlreadyRouted(exchange);
    }

    /** An upstream that refuses has the last word on what is left, and so has an earlier ticket with less. */
    private static boolean keepsFigures(Ticket ticket, ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        String left =
                status != null && status.isError() ? response.getHeaders().getFirst(ResponseRules.REMAINING) : null;
        boolean upstreamRefuses = status != null
                && left != null
                && (status.value() == 429 || left.strip().equals("0"));
        return upstreamRefuses || ticket.hasTighterPredecessor();
    }

    public static void writeHeaders(Ticket ticket, HttpHeaders response, Instant decidedAt, Instant now) {
        write(ticket, response, ticket.headers(decidedAt, now), false);
    }

    private static void write(
            Ticket ticket, HttpHeaders response, List<ResponseRules.Header> headers, boolean keepsFigures) {
        for (ResponseRules.Header header : headers) {
            if (header.appends()) {
                response.add(header.name(), header.value());
            } else if (!keepsFigures || header.describesQuota()) {
                response.set(header.name(), header.value());
            }
        }
        if (ticket.isRefused() || ticket.rateCheck().window() != null || ticket.tightestQuota() != null) {
            expose(response, ticket.headerNames());
        }
    }

    /** Lets a script that may read the response read these headers too. */
    public static void expose(HttpHeaders response, String names) {
        if (response.getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            List<String> exposed = new ArrayList<>(response.getValuesAsList(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS));
            exposed.add(names);
            response.set(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, String.join(", ", exposed));
        }
    }

    /** Leaves the decision where others can find it: in the exchange, and on the server's trace span. */
    public static void publishVerdict(ServerWebExchange exchange, Ticket ticket) {
        Verdict verdict = verdictOf(ticket);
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

    private static Verdict verdictOf(Ticket ticket) {
        if (ticket.isRefused()) {
            boolean limited = ticket.state().blamesClient();
            return new Verdict(
                    limited ? Verdict.Result.LIMITED : Verdict.Result.SHED,
                    ticket.violated().get(0));
        }
        for (Ticket each = ticket; each != null; each = each.predecessor()) {
            if (!each.wouldReject().isEmpty()) {
                return new Verdict(
                        Verdict.Result.WOULD_REJECT, each.wouldReject().get(0));
            }
        }
        return ALLOWED;
    }
}
