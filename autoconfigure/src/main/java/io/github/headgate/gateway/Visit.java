package io.github.headgate.gateway;

import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.admission.Passage;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/**
 * One exchange's dealings with Headgate. Its presence marks the exchange as decided, which keeps a {@code forward:} or
 * the edge filter from charging it again. Its steps may run on different threads.
 */
final class Visit {

    private static final String ATTRIBUTE = Visit.class.getName();

    private volatile @Nullable Ruling ruling;
    private volatile @Nullable Upload upload;
    private volatile @Nullable HttpClientResponse upstreamResponse;
    private volatile boolean over;

    private Visit() {}

    /** Null if the exchange is already decided. */
    static @Nullable Visit begin(ServerWebExchange exchange) {
        Visit visit = new Visit();
        return exchange.getAttributes().putIfAbsent(ATTRIBUTE, visit) == null ? visit : null;
    }

    static @Nullable Visit of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    void ruled(Ruling made) {
        ruling = made;
        if (over) {
            end(); // The client left while the decision was being made.
        }
    }

    @Nullable
    Ruling ruling() {
        return ruling;
    }

    /** Null unless the request was admitted under some policy. */
    @Nullable
    Passage passage() {
        Ruling made = ruling;
        return made != null && made.decision() instanceof Decision.Admitted admitted ? admitted.passage() : null;
    }

    /** Whether any policy has business with the request after admitting it. */
    boolean needsFollowing() {
        Passage passage = passage();
        return passage != null && (passage.wantsOutcomes() || passage.owesCharges());
    }

    void watch(Upload body) {
        upload = body;
    }

    @Nullable
    Upload upload() {
        return upload;
    }

    /** Keeps the latest attempt's response as the upstream sent it, or null when an attempt starts. */
    void upstreamAnswered(@Nullable HttpClientResponse response) {
        upstreamResponse = response;
    }

    @Nullable
    HttpClientResponse upstreamResponse() {
        return upstreamResponse;
    }

    void headersArrived() {
        Passage passage = passage();
        if (passage != null) {
            passage.headersArrived();
        }
    }

    /** Whether the exchange has ended, or the client has left. */
    boolean isOver() {
        return over;
    }

    void end() {
        over = true;
        Passage passage = passage();
        if (passage != null) {
            passage.close();
        }
        Upload body = upload;
        if (body != null) {
            body.stopWatching();
        }
    }
}
