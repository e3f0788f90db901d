package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Endpoint;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The endpoints of one limiter, in bounded memory. */
final class EndpointLoads {

    /** More than most services have. Further endpoints share one entry until a place falls free. */
    static final int MOST = 256;

    /** An endpoint that has had no call for this long gives up its place to a new one. */
    private static final long IDLE_NANOS = 10_000_000_000L;

    /** The least recently used comes first. */
    private final Map<Long, EndpointLoad> byId = new LinkedHashMap<>(16, 0.75f, true);

    EndpointLoad of(Endpoint endpoint, long now) {
        EndpointLoad load = byId.get(endpoint.id());
        if (load == null) {
            Endpoint kept = byId.size() < MOST || evictOne(now) ? endpoint : Endpoint.UNKNOWN;
            load = byId.computeIfAbsent(kept.id(), id -> new EndpointLoad(kept));
        }
        load.usedAt = now;
        return load;
    }

    private boolean evictOne(long now) {
        EndpointLoad eldest = byId.values().iterator().next();
        if (now - eldest.usedAt < IDLE_NANOS) {
            return false;
        }
        byId.remove(eldest.endpoint.id());
        if (eldest.inFlight == 0 && !eldest.congested) {
            return true;
        }
        // Still in use, so it goes to the back, and the next newcomer tries another.
        byId.put(eldest.endpoint.id(), eldest);
        return false;
    }

    Collection<EndpointLoad> all() {
        return byId.values();
    }
}
