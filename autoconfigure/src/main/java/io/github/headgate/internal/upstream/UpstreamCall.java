package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.pipeline.InstanceAdmission;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.internal.exchange.ClientConnection;
import io.github.headgate.internal.routing.ServiceNames;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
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
        UploadTracker upload = ticket.wantsOutcomes() && new ClientConnection(exchange).hasBody()
                ? new UploadTracker(exchange.getRequest(), ticker)
                : null;
        exchange.getAttributes().put(ATTRIBUTE, new UpstreamCall(ticket, upload));
        InstanceAdmission instances = ticket.instances();
        if (instances != null && instances.steers()) {
            exchange.getAttributes().put(SteeringFilter.ATTRIBUTE, new SteeringFilter.Steering());
        }
        if (upload == null) {
            return exchange;
        }
        if (ticket.holdsPermits()) {
            upload.releasePermitsIfSlow(new ClientConnection(exchange), ticket, 0);
        }
        return exchange.mutate().request(upload).build();
    }

    /** Null unless the request is being followed. */
    public static @Nullable UpstreamCall of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    /** The call, if the exchange is about to leave for its own route's upstream over HTTP; otherwise null. */
    public static @Nullable UpstreamCall leaving(ServerWebExchange exchange) {
        UpstreamCall call = of(exchange);
        Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        // A fallback that forwards into another route says nothing about this route's upstream.
        boolean ownRoute = call != null
                && route != null
                && route.getId().equals(call.ticket.request().placement().route());
        return ownRoute && goesOverHttp(exchange) ? call : null;
    }

    /** Whether the routing filter is about to send the request. */
    public static boolean goesOverHttp(ServerWebExchange exchange) {
        URI url = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        return url != null
                && ("http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme()))
                && !ServerWebExchangeUtils.isAlreadyRouted(exchange)
                && !"websocket"
                        .equalsIgnoreCase(exchange.getRequest().getHeaders().getFirst(HttpHeaders.UPGRADE));
    }

    /**
     * Takes the permit of the instance that the load balancer picked. Null if the request may go at once. False means
     * that the ticket is now refused, or that {@link SteeringFilter} is to have another instance picked.
     */
    public @Nullable Mono<Boolean> admitToInstance(ServerWebExchange exchange) {
        InstanceAdmission instances = ticket.instances();
        if (instances == null) {
            return null;
        }
        String instance =
                ServiceNames.authority(exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR));
        if (instances.tryAcquire(instance)) {
            return null;
        }
        SteeringFilter.Steering steering = exchange.getAttribute(SteeringFilter.ATTRIBUTE);
        if (steering != null && steering.listening && instances.shouldPickAgain()) {
            steering.pickAgain = true;
            return Mono.just(false);
        }
        CompletableFuture<?> wait = instances.waitOrRefuse(instance);
        // A circuit breaker's timeout cancels only this try, and that too must end the wait.
        return wait == null
                ? Mono.just(false)
                : Mono.fromFuture(wait.handle((done, fault) -> !ticket.isRefused()), true)
                        .doOnCancel(ticket::stopWaiting);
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
