package io.github.headgate.internal.servlet;

import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.util.WebUtils;

/** A request as its handler gets it: with the body that Headgate has read or follows, and with the consumer's header. */
public final class HandlerRequest extends HttpServletRequestWrapper {

    private BiConsumer<String, @Nullable Object> attributeWatcher = (name, value) -> {};
    private volatile @Nullable HttpHeaders headers;
    private volatile @Nullable ServletInputStream body;
    private @Nullable BufferedReader reader;

    HandlerRequest(HttpServletRequest request) {
        super(request);
    }

    void watchAttributes(BiConsumer<String, @Nullable Object> watcher) {
        attributeWatcher = watcher;
    }

    /** From now on it gives this request's headers. */
    void takeHeaders(ServerHttpRequest onward) {
        headers = onward.getHeaders();
    }

    void takeBody(ServerHttpRequest onward) {
        body = body == null
                ? new BodyStream(this, () -> DataBufferUtils.subscriberInputStream(onward.getBody(), 1))
                : body;
    }

    @Override
    public void setAttribute(String name, @Nullable Object value) {
        attributeWatcher.accept(name, value);
        super.setAttribute(name, value);
    }

    @Override
    public void removeAttribute(String name) {
        attributeWatcher.accept(name, null);
        super.removeAttribute(name);
    }

    @Override
    public @Nullable String getHeader(String name) {
        HttpHeaders own = headers;
        return own == null ? super.getHeader(name) : own.getFirst(name);
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        HttpHeaders own = headers;
        if (own == null) {
            return super.getHeaders(name);
        }
        List<String> lines = new ArrayList<>();
        own.forEach((each, values) -> lines.addAll(each.equalsIgnoreCase(name) ? values : List.of()));
        return Collections.enumeration(lines);
    }

    @Override
    public Enumeration<String> getHeaderNames() {
        HttpHeaders own = headers;
        return own == null
                ? super.getHeaderNames()
                : Collections.enumeration(own.toSingleValueMap().keySet());
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        ServletInputStream own = body;
        return own == null ? super.getInputStream() : own;
    }

    @Override
    public BufferedReader getReader() throws IOException {
        if (body == null) {
            return super.getReader();
        }
        if (reader == null) {
            reader = new BufferedReader(new InputStreamReader(
                    getInputStream(),
                    Objects.requireNonNullElse(getCharacterEncoding(), WebUtils.DEFAULT_CHARACTER_ENCODING)));
        }
        return reader;
    }
}
