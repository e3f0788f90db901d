package io.github.headgate.internal.servlet;

import io.github.headgate.internal.exchange.PlainRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.util.StreamUtils;
import org.springframework.web.util.ServletRequestPathUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;

/** A servlet request as a reactive one. It keeps what it has read, since the container recycles its request at the end. */
final class ServletRequestView implements PlainRequest {

    /** A failure to read the body. It has no cause, or Spring would take it for one that the server deals with. */
    static final class BrokenOff extends RuntimeException {

        private static final long serialVersionUID = 1;
        final IOException failure;

        BrokenOff(IOException failure) {
            super("The body broke off", null, false, false);
            this.failure = failure;
        }
    }

    final HttpServletRequest servlet;
    private final ServletExchange exchange;
    private final String basePath;
    private final String method;
    private final String rawPath;
    private final @Nullable String rawQuery;
    private volatile @Nullable RequestPath path;
    private volatile @Nullable HttpHeaders headers;

    ServletRequestView(ServletExchange exchange, HttpServletRequest servlet, String basePath) {
        this.exchange = exchange;
        this.servlet = servlet;
        this.basePath = basePath;
        this.method = servlet.getMethod();
        this.rawPath = servlet.getRequestURI();
        this.rawQuery = servlet.getQueryString();
        this.path = (RequestPath) servlet.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
    }

    @Override
    public HttpMethod getMethod() {
        return HttpMethod.valueOf(method);
    }

    @Override
    public RequestPath getPath() {
        RequestPath parsed = path;
        if (parsed == null) {
            parsed = RequestPath.parse(rawPath, (rawPath + "/").startsWith(basePath + "/") ? basePath : null);
            path = parsed;
        }
        return parsed;
    }

    @Override
    public @Nullable String rawQuery() {
        return rawQuery;
    }

    @Override
    public URI getURI() {
        return new ServletServerHttpRequest(servlet).getURI();
    }

    @Override
    public HttpHeaders getHeaders() {
        HttpHeaders copy = headers;
        if (copy == null) {
            copy = new HttpHeaders();
            for (String name : Collections.list(servlet.getHeaderNames())) {
                copy.put(name, Collections.list(servlet.getHeaders(name)));
            }
            headers = copy;
        }
        return copy;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return Flux.<DataBuffer>generate(this::read).subscribeOn(exchange.thread.blocking());
    }

    private void read(SynchronousSink<DataBuffer> body) {
        HandlerRequest replaying = exchange.handlerRequest;
        byte[] chunk = new byte[StreamUtils.BUFFER_SIZE];
        try {
            int length = (replaying == null ? servlet : replaying.getRequest())
                    .getInputStream()
                    .read(chunk);
            if (length < 0) {
                body.complete();
            } else {
                body.next(DefaultDataBufferFactory.sharedInstance.wrap(ByteBuffer.wrap(chunk, 0, length)));
            }
        } catch (IOException failure) {
            body.error(new BrokenOff(failure));
        }
    }

    @Override
    public String getId() {
        return servlet.getRequestId();
    }

    @Override
    public Map<String, Object> getAttributes() {
        return exchange.getAttributes();
    }
}
