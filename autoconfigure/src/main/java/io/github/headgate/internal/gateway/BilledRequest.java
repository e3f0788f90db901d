package io.github.headgate.internal.gateway;

import io.github.headgate.internal.exchange.ExchangeState;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A request that is billed as its last byte goes to the upstream. The routing filter asks for the body once it is
 * connected, even if there is none.
 *
 * <p>A client's leaving takes a moment to reach the upstream's connection. The end of the body is held back then, or
 * the upstream would get a whole request that has just been refunded.
 */
final class BilledRequest extends ServerHttpRequestDecorator {

    private final ExchangeState state;
    private volatile boolean billed;

    BilledRequest(ServerHttpRequest request, ExchangeState state) {
        super(request);
        this.state = state;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        if (!state.connection.hasBody()) {
            return Flux.defer(() -> bill() ? super.getBody() : Flux.never());
        }
        AtomicLong bytesLeft = new AtomicLong(getHeaders().getContentLength());
        return super.getBody()
                .<DataBuffer>handle((buffer, onward) -> {
                    if (bytesLeft.addAndGet(-buffer.readableByteCount()) != 0 || bill()) {
                        onward.next(buffer);
                    } else {
                        DataBufferUtils.release(buffer);
                    }
                })
                .concatWith(Mono.defer(() -> bill() ? Mono.empty() : Mono.never()));
    }

    private boolean bill() {
        billed = billed || state.trySend();
        return billed;
    }
}
