package io.github.headgate.internal.servlet;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.filter.EarlyAnswers;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generation;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import reactor.core.publisher.Mono;

/**
 * Stands before the application's filters. It refuses banned addresses, watches the answer, and ends every request's
 * ticket, however the request ends.
 */
public final class EdgeFilter implements Filter {

    /** After the filter that observes requests, which must see a request that has waited only once. */
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 2;

    private static final String RESPONSE = WatchedResponse.class.getName();

    private final Gatekeeper gatekeeper;
    private final EarlyAnswers earlyAnswers;
    private final ApplicationContext context;
    private final QueueProbe queue;

    public EdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context, QueueProbe queue) {
        this.gatekeeper = gatekeeper;
        this.earlyAnswers = new EarlyAnswers(gatekeeper, exemptions);
        this.context = context;
        this.queue = queue;
    }

    static WatchedResponse responseTo(ServletRequest request) {
        return (WatchedResponse) request.getAttribute(RESPONSE);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        ServletExchange exchange = ServletExchange.of(request);
        if (exchange == null) {
            begin((HttpServletRequest) request, (HttpServletResponse) response, chain);
        } else if (exchange.thread.away) {
            exchange.thread.away = false;
            // The filters will set their headers again, but not the cookie of a session that they have made.
            ResponseHeaders.retain((HttpServletResponse) response, HttpHeaders.SET_COOKIE::equalsIgnoreCase);
            try (ResumedRequest resumed = new ResumedRequest((HttpServletRequest) request)) {
                dispatch(exchange, resumed, response, chain);
            }
        } else {
            dispatch(exchange, request, response, chain);
        }
    }

    private void begin(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Generation generation = gatekeeper.generations.current();
        ServletExchange exchange = new ServletExchange(
                request, response, context, generation.identity().basePath(), queue);
        WatchedResponse watched =
                new WatchedResponse(response, exchange, generation.limitsUnrouted() ? earlyAnswers : null);
        exchange.attach();
        request.setAttribute(RESPONSE, watched);
        Mono<Ticket> refusal = earlyAnswers.refusalAtTheEdge(exchange);
        Ticket refused = refusal == null ? null : refusal.block();
        dispatch(
                exchange,
                request,
                watched,
                refused == null
                        ? chain
                        : (same, unused) -> gatekeeper.refuse(exchange, refused).block());
    }

    private void dispatch(ServletExchange exchange, ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        WatchedResponse watched = responseTo(request);
        exchange.thread.dispatching = Thread.currentThread();
        try {
            chain.doFilter(request, response);
            if (request.isAsyncStarted()) {
                request.getAsyncContext().addListener(new Ending(exchange, watched));
            } else {
                end(exchange, watched, false);
            }
        } catch (IOException | ServletException | RuntimeException | Error failure) {
            if (end(exchange, watched, true)) {
                throw failure;
            }
        } finally {
            exchange.thread.dispatching = null;
        }
    }

    /** False if a refusal has taken the place of the application's answer. */
    private boolean end(ServletExchange exchange, WatchedResponse response, boolean failed) {
        exchange.thread.forgetParking();
        Boolean own = exchange.state.isEnded() ? null : gatekeeper.quietlyGet(() -> response.finish(failed));
        gatekeeper.quietly(exchange.state::end);
        return !Boolean.FALSE.equals(own);
    }

    /** For a request that may end with no further dispatch. A listener is dropped when the async mode starts anew. */
    private final class Ending implements AsyncListener {

        private final ServletExchange exchange;
        private final WatchedResponse response;

        Ending(ServletExchange exchange, WatchedResponse response) {
            this.exchange = exchange;
            this.response = response;
        }

        @Override
        public void onComplete(AsyncEvent event) {
            end(exchange, response, false);
        }

        /** The connection has failed. */
        @Override
        public void onError(AsyncEvent event) {
            exchange.thread.forgetParking();
            gatekeeper.quietly(exchange.state::end);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}
