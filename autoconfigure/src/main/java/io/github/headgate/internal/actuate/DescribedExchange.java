package io.github.headgate.internal.actuate;

import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.exchange.PlainRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import org.springframework.web.server.session.DefaultWebSessionManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An exchange that no server stands behind, so that the gateway's own predicates and resolvers can read a described request. */
final class DescribedExchange {

    private static final ServerCodecConfigurer CODECS = ServerCodecConfigurer.create();

    private DescribedExchange() {}

    static ServerWebExchange of(DescribedRequest described, int mainPort, String basePath) {
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.HOST, Objects.requireNonNullElse(described.host(), "localhost"));
        byte[] body = Objects.requireNonNullElse(described.body(), "").getBytes(StandardCharsets.UTF_8);
        if (body.length > 0) {
            headers.setContentLength(body.length);
        }
        // A body that was pasted is plain text, however it was sent.
        String replaced = body.length > 0 ? "(?i)host|content-(length|encoding)" : "(?i)host";
        described.headers().stream()
                .filter(header -> !header.getKey().matches(replaced))
                .forEach(header -> headers.add(header.getKey(), header.getValue()));
        URI uri = described.uri();
        boolean underBasePath = (uri.getRawPath() + "/").startsWith(basePath + "/");
        Request request = new Request(
                described,
                RequestPath.parse(uri, underBasePath ? basePath : null),
                headers,
                Objects.requireNonNullElse(described.port(), mainPort),
                new HashMap<>());
        return new DefaultServerWebExchange(
                request,
                new Response(),
                new DefaultWebSessionManager(),
                CODECS,
                new AcceptHeaderLocaleContextResolver());
    }

    private record Request(
            DescribedRequest described,
            RequestPath getPath,
            HttpHeaders getHeaders,
            int port,
            Map<String, Object> getAttributes)
            implements PlainRequest {

        @Override
        public String getId() {
            return "described";
        }

        @Override
        public HttpMethod getMethod() {
            return HttpMethod.valueOf(Objects.requireNonNullElse(described.method(), "GET"));
        }

        @Override
        public URI getURI() {
            return described.uri();
        }

        @Override
        public @Nullable String rawQuery() {
            return getURI().getRawQuery();
        }

        @Override
        public InetSocketAddress getRemoteAddress() {
            return new InetSocketAddress(described.peer(), 0);
        }

        @Override
        public InetSocketAddress getLocalAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        }

        @Override
        public Flux<DataBuffer> getBody() {
            return Mono.justOrEmpty(described.body())
                    .<DataBuffer>map(
                            text -> DefaultDataBufferFactory.sharedInstance.wrap(text.getBytes(StandardCharsets.UTF_8)))
                    .flux();
        }

        @Override
        public String toString() {
            return described.toString();
        }
    }

    /** Nothing is ever written to it. */
    private static final class Response extends AbstractServerHttpResponse {

        Response() {
            super(DefaultDataBufferFactory.sharedInstance);
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Spring's signature.
        public <T> T getNativeResponse() {
            throw new IllegalStateException("A described request has no server");
        }

        @Override
        protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
            return Mono.empty();
        }

        @Override
        protected Mono<Void> writeAndFlushWithInternal(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return Mono.empty();
        }

        @Override
        protected void applyStatusCode() {}

        @Override
        protected void applyHeaders() {}

        @Override
        protected void applyCookies() {}
    }
}
