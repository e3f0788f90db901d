package io.github.headgate.internal.servlet;

import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.spi.Verdict;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.Principal;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.util.MultiValueMap;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/** A servlet request and its response, as an exchange. Filters wrap both on the way in, so it shows the latest that it has seen. */
public final class ServletExchange implements ServerWebExchange {

    private static final String ATTRIBUTE = ServletExchange.class.getName();

    final RequestThread thread;
    final ExchangeState state;
    private final Map<String, Object> attributes = new ConcurrentHashMap<>(8);
    private final ApplicationContext context;
    private final String basePath;
    private final ServletResponseView response;
    private volatile ServletRequestView request;

    /** Null until the application's filters have let the request through. */
    volatile @Nullable HandlerRequest handlerRequest;

    /** Runs if a write finds that the client has left. */
    private volatile Runnable onWriteFailure = () -> {};

    ServletExchange(
            HttpServletRequest request,
            HttpServletResponse response,
            ApplicationContext context,
            String basePath,
            QueueProbe queue) {
        this.context = context;
        this.basePath = basePath;
        this.request = new ServletRequestView(this, request, basePath);
        this.response = new ServletResponseView(response);
        this.thread = new RequestThread(this.request, request, queue);
        this.state = ExchangeState.begin(this, thread);
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observation -> attributes.put(
                        ServerRequestObservationContext.CURRENT_OBSERVATION_CONTEXT_ATTRIBUTE, observation));
    }

    /** Null for a request that Headgate does not follow, such as one to the management port. */
    public static @Nullable ServletExchange of(ServletRequest request) {
        return (ServletExchange) request.getAttribute(ATTRIBUTE);
    }

    /** The one behind an exchange that may have been mutated. */
    public static ServletExchange behind(ServerWebExchange exchange) {
        return exchange instanceof ServerWebExchangeDecorator mutated
                ? behind(mutated.getDelegate())
                : (ServletExchange) exchange;
    }

    void attach() {
        servletRequest().setAttribute(ATTRIBUTE, this);
    }

    void see(HttpServletRequest wrappedRequest, HttpServletResponse wrappedResponse) {
        request = new ServletRequestView(this, wrappedRequest, basePath);
        response.target = wrappedResponse;
    }

    public HttpServletRequest servletRequest() {
        return request.servlet;
    }

    public HttpServletResponse servletResponse() {
        return response.target;
    }

    /** Copies the verdict to where servlet code looks for it. */
    void showVerdict() {
        Object verdict = attributes.get(Verdict.ATTRIBUTE);
        if (verdict != null) {
            servletRequest().setAttribute(Verdict.ATTRIBUTE, verdict);
        }
    }

    public void onWriteFailure(Runnable action) {
        onWriteFailure = action;
    }

    void writeFailed() {
        onWriteFailure.run();
    }

    @Override
    public ServerHttpRequest getRequest() {
        return request;
    }

    @Override
    public ServletResponseView getResponse() {
        return response;
    }

    @Override
    public Map<String, Object> getAttributes() {
        return attributes;
    }

    @Override
    public ApplicationContext getApplicationContext() {
        return context;
    }

    @Override
    @SuppressWarnings("unchecked") // Spring's signature.
    public <T extends Principal> Mono<T> getPrincipal() {
        return Mono.justOrEmpty((T) servletRequest().getUserPrincipal());
    }

    @Override
    public Mono<MultiValueMap<String, String>> getFormData() {
        return Mono.fromCallable(() -> ServletForms.fieldsOf(servletRequest())).subscribeOn(thread.blocking());
    }

    @Override
    public Mono<MultiValueMap<String, Part>> getMultipartData() {
        return Mono.fromCallable(() -> ServletForms.partsOf(servletRequest())).subscribeOn(thread.blocking());
    }

    @Override
    public String getLogPrefix() {
        return "";
    }

    // Headgate has no use for the rest.

    @Override
    public Mono<WebSession> getSession() {
        throw new UnsupportedOperationException();
    }

    @Override
    public LocaleContext getLocaleContext() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isNotModified() {
        return false;
    }

    @Override
    public boolean checkNotModified(Instant lastModified) {
        return false;
    }

    @Override
    public boolean checkNotModified(String etag) {
        return false;
    }

    @Override
    public boolean checkNotModified(@Nullable String etag, Instant lastModified) {
        return false;
    }

    @Override
    public String transformUrl(String url) {
        return url;
    }

    @Override
    public void addUrlTransformer(Function<String, String> transformer) {
        throw new UnsupportedOperationException();
    }
}
