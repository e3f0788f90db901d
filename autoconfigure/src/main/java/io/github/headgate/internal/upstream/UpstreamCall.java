package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.routing.ServiceNames;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * An admitted request whose policies want to hear how it goes at one route's upstream, over all of its tries. It is
 * kept in the exchange, and its steps may run on different threads.
 */
public final class UpstreamCall {

    private static final String ATTRIBUTE = UpstreamCall.class.getName();

    public final ExchangeState state;
    public final Ticket ticket;

    /** Null unless a policy learns from the upstream. */
    final @Nullable Feedback feedback;

    final @Nullable UploadTracker upload;

    /** How often the balancer has picked for this try; 0 unless steering would have it pick again. */
    public volatile int picks;

    private UpstreamCall(
            ExchangeState state, Ticket ticket, @Nullable Feedback feedback, @Nullable UploadTracker upload) {
        this.state = state;
        this.ticket = ticket;
        this.feedback = feedback;
        this.upload = upload;
    }

    /** Returns the exchange to go on with, which is another one if the request's body has to be followed. */
    public static ServerWebExchange begin(
            ServerWebExchange exchange, ExchangeState state, Ticket ticket, Ticker ticker) {
        Feedback feedback = ticket.feedback();
        if (feedback == null && !(ticket.isAdmitted() && ticket.duties().end())) {
            exchange.getAttributes().remove(ATTRIBUTE); // That of the route which has forwarded the request.
            return exchange;
        }
        UploadTracker upload = feedback != null && state.connection.hasBody()
                ? new UploadTracker(exchange.getRequest(), ticker)
                : null;
        exchange.getAttributes().put(ATTRIBUTE, new UpstreamCall(state, ticket, feedback, upload));
        if (upload != null && ticket.duties().permits()) {
            upload.releasePermitsIfSlow(state.connection, ticket, 0);
        }
        ServerWebExchange onward =
                upload == null ? exchange : exchange.mutate().request(upload).build();
        return state.connection.hasBody()
                        && ticket.duties().billed()
                        && ticket.request() instanceof ExchangeRequest request
                        && request.isServedHere()
                ? new HandlerUpload(onward, state)
                : onward;
    }

    /** Null unless the request is being followed. */
    public static @Nullable UpstreamCall of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    public static boolean needsInstancePermit(Ticket ticket) {
        return ticket.duties().instances() && ticket.request().isLoadBalanced();
    }

    /** Starts the decision for the instance that the load balancer has picked. */
    public void admitToInstance(URI url) {
        RateLimitEngine.admitToInstance(ticket, ServiceNames.authority(url), picks == 0 ? Integer.MAX_VALUE : picks);
    }
}
