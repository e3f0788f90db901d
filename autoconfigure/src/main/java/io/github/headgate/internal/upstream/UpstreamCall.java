package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.internal.exchange.ExchangeRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/**
 * An admitted request whose policies want to hear how it goes at the upstream, over all of its tries. It is kept in the
 * exchange, and its steps may run on different threads.
 */
public final class UpstreamCall {

    private static final String ATTRIBUTE = UpstreamCall.class.getName();

    final Ticket ticket;
    final @Nullable UploadTracker upload;

    /** The latest try's response, as the upstream sent it; null while a try is running. */
    volatile @Nullable HttpClientResponse response;

    private UpstreamCall(Ticket ticket, @Nullable UploadTracker upload) {
        this.ticket = ticket;
        this.upload = upload;
    }

    /** Returns the exchange to go on with, which is another one if the request's body has to be followed. */
    public static ServerWebExchange begin(ServerWebExchange exchange, Ticket ticket, Ticker ticker) {
        UploadTracker upload = ticket.wantsOutcomes() && UploadTracker.hasBody(exchange)
                ? new UploadTracker(exchange.getRequest(), ticker)
                : null;
        exchange.getAttributes().put(ATTRIBUTE, new UpstreamCall(ticket, upload));
        if (upload == null) {
            return exchange;
        }
        if (ticket.holdsPermits()) {
            upload.releasePermitsIfSlow(ExchangeRequest.eventLoop(exchange), ticket);
        }
        return exchange.mutate().request(upload).build();
    }

    /** Null unless the request is being followed. */
    public static @Nullable UpstreamCall of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    public Ticket ticket() {
        return ticket;
    }

    /** How the request ended. {@code own} is the gateway's response, or null if the client left before there was one. */
    public static Receipt receipt(ServerWebExchange exchange, @Nullable ServerHttpResponse own) {
        UpstreamCall call = of(exchange);
        return new ResponseReceipt(call == null ? null : call.response, own);
    }

    public void end() {
        if (upload != null) {
            upload.cancelTimer();
        }
    }
}
