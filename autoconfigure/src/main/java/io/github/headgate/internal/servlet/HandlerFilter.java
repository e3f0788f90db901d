package io.github.headgate.internal.servlet;

import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.filter.UsagePath;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Predicate;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Stands after all other filters, where the principal is known. It answers {@code usage.path}, and has the requests to
 * other servlets decided. Those to Spring MVC are decided once their handler is known.
 */
public final class HandlerFilter implements Filter {

    private final ServletAdmission admission;
    private final SkippedFilters skipped;
    private final Predicate<HttpServletRequest> goesToSpringMvc;

    public HandlerFilter(
            ServletAdmission admission, ListableBeanFactory beans, Predicate<HttpServletRequest> goesToSpringMvc) {
        this.admission = admission;
        this.skipped = new SkippedFilters(beans);
        this.goesToSpringMvc = goesToSpringMvc;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        ServletExchange exchange = ServletExchange.of(request);
        boolean first = request.getDispatcherType() == DispatcherType.REQUEST;
        if (exchange == null || !(first || exchange.handlerRequest == null)) {
            chain.doFilter(request, response);
        } else if (ResumedRequest.isUnderWay(request)) {
            skipped.run(
                    (HttpServletRequest) request,
                    response,
                    (inner, itsResponse) -> pass(exchange, inner, itsResponse, chain));
        } else {
            pass(exchange, request, response, chain);
        }
    }

    private void pass(ServletExchange exchange, ServletRequest sent, ServletResponse sentResponse, FilterChain chain)
            throws IOException, ServletException {
        HandlerRequest request = new HandlerRequest((HttpServletRequest) sent);
        HttpServletResponse response = (HttpServletResponse) sentResponse;
        request.watchAttributes((name, value) -> admission.routes().onAttribute(exchange, name, value));
        exchange.handlerRequest = request;
        exchange.see(request, response);
        Gatekeeper gatekeeper = admission.gatekeeper();
        String usagePath = gatekeeper.generations.current().settings().usage().path();
        if (usagePath != null
                && Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> UsagePath.isAskedFor(exchange, usagePath)))) {
            new UsagePath(gatekeeper).handle(exchange).block();
        } else if (goesToSpringMvc.test(request)
                || admission.admit(
                        request, response, request.getHttpServletMapping().getPattern(), null)) {
            chain.doFilter(request, response);
        }
    }
}
