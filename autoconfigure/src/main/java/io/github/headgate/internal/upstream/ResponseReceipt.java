package io.github.headgate.internal.upstream;

import io.github.headgate.core.rate.Receipt;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.netty.http.client.HttpClientResponse;

/**
 * How a request ended: as the upstream answered it, before any filter changed that, or else as the gateway did.
 *
 * @param own the gateway's response; null if the client left before there was one
 */
record ResponseReceipt(
        @Nullable HttpClientResponse upstream, @Nullable ServerHttpResponse own) implements Receipt {

    private static final Pattern AMOUNT = Pattern.compile("\\d{1,18}");

    @Override
    public int status() {
        if (upstream != null) {
            return upstream.status().code();
        }
        return own == null
                ? 0
                : Objects.requireNonNullElse(own.getStatusCode(), HttpStatus.OK).value();
    }

    @Override
    public OptionalLong amountIn(String header) {
        if (upstream != null) {
            return amount(upstream.responseHeaders().get(header));
        }
        return amount(own == null ? null : own.getHeaders().getFirst(header));
    }

    static OptionalLong amount(@Nullable String value) {
        return value != null && AMOUNT.matcher(value.strip()).matches()
                ? OptionalLong.of(Long.parseLong(value.strip()))
                : OptionalLong.empty();
    }
}
