package io.github.headgate.internal.response;

import io.github.headgate.core.internal.pipeline.ResponseRules;
import io.github.headgate.core.internal.pipeline.Ticket;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpHeaders;

/** Copies a ticket's headers into a response. */
public final class TicketHeaders {

    private TicketHeaders() {}

    public static void write(Ticket ticket, HttpHeaders response, Instant decidedAt, Instant now) {
        List<ResponseRules.Header> headers = ticket.headers(decidedAt, now);
        for (ResponseRules.Header header : headers) {
            if (header.appends()) {
                response.add(header.name(), header.value());
            } else {
                response.set(header.name(), header.value());
            }
        }
        // A script that may read the response may then read these headers too.
        boolean described = ticket.isRefused() || ticket.rateCheck().window() != null;
        if (described && response.getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            List<String> names = new ArrayList<>(response.getValuesAsList(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS));
            names.add(ticket.headerNames());
            response.set(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, String.join(", ", names));
        }
    }
}
