package io.github.headgate.internal.servlet;

import io.github.headgate.internal.body.RequestBody;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseCookie;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.MultiValueMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A servlet response as a reactive one. Its writes block. */
public final class ServletResponseView implements ServerHttpResponse {

    volatile HttpServletResponse target;
    private final HttpHeaders headers = new HttpHeaders(new ResponseHeaders(() -> target));
    private final Queue<Supplier<? extends Mono<Void>>> commitActions = new ConcurrentLinkedQueue<>();

    ServletResponseView(HttpServletResponse target) {
        this.target = target;
    }

    /** Call it before the container commits. Each action runs once. */
    void runCommitActions() {
        for (var action = commitActions.poll(); action != null; action = commitActions.poll()) {
            action.get().block();
        }
    }

    @Override
    public void beforeCommit(Supplier<? extends Mono<Void>> action) {
        commitActions.add(action);
    }

    @Override
    public boolean isCommitted() {
        return target.isCommitted();
    }

    @Override
    public HttpStatusCode getStatusCode() {
        return HttpStatusCode.valueOf(target.getStatus());
    }

    @Override
    public boolean setStatusCode(@Nullable HttpStatusCode status) {
        target.setStatus(status == null ? HttpServletResponse.SC_OK : status.value());
        return !isCommitted();
    }

    @Override
    public HttpHeaders getHeaders() {
        return headers;
    }

    @Override
    public MultiValueMap<String, ResponseCookie> getCookies() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void addCookie(ResponseCookie cookie) {
        target.addHeader(HttpHeaders.SET_COOKIE, cookie.toString());
    }

    @Override
    public DataBufferFactory bufferFactory() {
        return DefaultDataBufferFactory.sharedInstance;
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        return Flux.from(body)
                .handle((buffer, failures) -> {
                    try {
                        target.getOutputStream().write(RequestBody.drain(buffer));
                    } catch (IOException clientLeft) {
                        failures.complete();
                    }
                })
                .then();
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        return writeWith(Flux.concat(body));
    }

    /** The container completes it once the filters have returned. */
    @Override
    public Mono<Void> setComplete() {
        return Mono.empty();
    }
}
