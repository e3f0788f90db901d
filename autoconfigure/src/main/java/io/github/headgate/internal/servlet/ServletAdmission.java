package io.github.headgate.internal.servlet;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.upstream.UpstreamCall;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.multipart.MultipartRequest;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Has a servlet request decided on its way to a handler, and carries that out. */
public record ServletAdmission(Gatekeeper gatekeeper, Exemptions exemptions, ServletRoutes routes) {

    /** False if the request is not to be handled now: it is refused, it waits, or its client has left. */
    public boolean admit(
            HttpServletRequest request,
            HttpServletResponse response,
            @Nullable String pattern,
            @Nullable Object handler) {
        ServletExchange exchange = ServletExchange.of(request);
        HandlerRequest onward = exchange == null ? null : exchange.handlerRequest;
        DispatcherType type = request.getDispatcherType();
        if (exchange == null || onward == null || (type != DispatcherType.REQUEST && type != DispatcherType.FORWARD)) {
            return true;
        }
        ExchangeState state = exchange.state;
        exchange.see(request, response);
        if ((handler != null && Exemptions.coverHandler(handler)) || exemptions.coverAnyPathOf(exchange)) {
            state.claim();
            return true;
        }
        RouteBinding route = gatekeeper.quietlyGet(() -> routes.routeOf(exchange, pattern, handler));
        boolean servedHere = route != null && route.facts.isServedHere();
        if (type == DispatcherType.FORWARD && state.isClaimed() && (route == null || servedHere)) {
            return true; // Only another route of a gateway has more to decide.
        }
        exchange.thread.beginDeciding();
        Ticket ticket = gatekeeper.admit(exchange, state, () -> route, Context.empty(), RequestView.Purpose.SERVE);
        if (!await(
                exchange,
                ticket,
                mayPark(request) ? () -> request.startAsync(request, EdgeFilter.responseTo(request)) : null)) {
            return false;
        }
        if (ticket != null && ticket.isRefused()) {
            refuse(exchange, ticket);
            return false;
        }
        ServerHttpRequest changed = gatekeeper.onward(exchange, state, ticket).getRequest();
        exchange.showVerdict();
        if (gatekeeper.consumerHeader() != null) {
            onward.takeHeaders(changed);
        }
        if (state.connection.hasBody() && !changed.equals(exchange.getRequest())) {
            onward.takeBody(changed);
        }
        // Tomcat notes this of an upload that breaks off, and Spring MVC then goes on without its parts.
        if (request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof IOException) {
            state.onBrokenBody();
        }
        if (servedHere && !gatekeeper.beginHandling(exchange)) {
            abandon(exchange);
            return false;
        }
        return true;
    }

    /** Spring MVC deletes the files of an upload as the thread returns. */
    private static boolean mayPark(HttpServletRequest request) {
        return request.isAsyncSupported()
                && request.getDispatcherType() == DispatcherType.REQUEST
                && !(request instanceof MultipartRequest);
    }

    /** For the instance that a load balancer has picked. The route's filters are under way, so the thread stays. */
    public boolean admitToInstance(ServletExchange exchange, UpstreamCall call, URI instance) {
        exchange.thread.beginDeciding();
        gatekeeper.quietly(() -> call.admitToInstance(instance));
        return await(exchange, call.ticket, null) && !call.ticket.isRefused();
    }

    private boolean await(ServletExchange exchange, @Nullable Ticket ticket, @Nullable Supplier<AsyncContext> parking) {
        CompletableFuture<?> decision = ticket == null || ticket.pending() == null
                ? null
                : gatekeeper.whenDecided(ticket, Mono::empty).toFuture();
        RequestThread.Waited waited = exchange.thread.await(decision, parking, () -> abandon(exchange));
        if (waited == RequestThread.Waited.CLIENT_LEFT) {
            abandon(exchange);
        }
        return waited == RequestThread.Waited.DECIDED;
    }

    public void refuse(ServletExchange exchange, Ticket ticket) {
        gatekeeper.refuse(exchange, ticket).block();
        exchange.showVerdict();
    }

    private void abandon(ServletExchange exchange) {
        gatekeeper.quietly(exchange.state::end);
        exchange.servletResponse().setStatus(RequestThread.CLIENT_LEFT);
    }
}
