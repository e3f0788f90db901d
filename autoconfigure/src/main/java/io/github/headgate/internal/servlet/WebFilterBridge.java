package io.github.headgate.internal.servlet;

import io.github.headgate.internal.identity.CsrfTokens;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.context.ApplicationContext;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Runs a web filter that either answers a request or passes it on unchanged, among servlet filters. It sees only those under the path. */
public record WebFilterBridge(WebFilter filter, String path, ApplicationContext context, String basePath)
        implements Filter {

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest http = (HttpServletRequest) request;
        // As the container has decoded it, so that no other spelling gets by.
        if (!(http.getServletPath() + http.getPathInfo()).contains(path)) {
            chain.doFilter(request, response);
            return;
        }
        ServletExchange exchange =
                new ServletExchange(http, (HttpServletResponse) response, context, basePath, new QueueProbe());
        Object token = request.getAttribute(CsrfTokens.SERVLET_ATTRIBUTE);
        if (token != null) {
            exchange.getAttributes().put(CsrfTokens.SERVLET_ATTRIBUTE, token);
        }
        AtomicBoolean passed = new AtomicBoolean();
        filter.filter(exchange, same -> Mono.fromRunnable(() -> passed.set(true)))
                .block();
        if (passed.get()) {
            chain.doFilter(request, response);
        }
    }
}
