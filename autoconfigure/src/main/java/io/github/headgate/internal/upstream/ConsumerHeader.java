package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Selector;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.UriUtils;

/** Tells the upstream who the consumer is, in {@code client.consumer-header}. */
public final class ConsumerHeader {

    private ConsumerHeader() {}

    /** Replaces any header that the client sent. After a fault there is no ticket, and that one must still be dropped. */
    public static ServerWebExchange set(ServerWebExchange exchange, @Nullable String name, @Nullable Ticket ticket) {
        if (name == null) {
            return exchange;
        }
        return exchange.mutate()
                .request(request -> request.headers(headers -> set(headers, name, ticket)))
                .build();
    }

    public static void set(HttpHeaders headers, String name, @Nullable Ticket ticket) {
        // CGI and its heirs read an underscore as a dash.
        headers.toSingleValueMap().keySet().stream()
                .filter(sent -> sent.replace('_', '-').equalsIgnoreCase(name.replace('_', '-')))
                .toList()
                .forEach(sent -> headers.put(sent, List.of()));
        String consumer = ticket == null || ticket.request().isUnknownConsumer()
                ? null
                : ticket.request().valueOf(Selector.CREDENTIAL);
        if (consumer != null) {
            headers.set(name, UriUtils.encodeFragment(consumer, StandardCharsets.UTF_8));
        }
    }
}
