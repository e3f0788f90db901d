package io.github.headgate.core.internal.traffic;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Decides whether a caller that left before the response's headers is evidence of overload.
 *
 * <p>It is if it had waited well past its endpoint's usual latency, and if it does not speak for one client alone:
 * either another client has just left too, or no other client is being served. Safe for any thread, and calls nothing.
 */
public final class DepartureJudge {

    /** More than most services have. Forgetting one only makes its next departure count for nothing. */
    private static final int MOST_ENDPOINTS = 256;

    /** Few healthy calls take this multiple of the mean. */
    private static final double WELL_PAST = 2;

    /** Added to that, since people abandon quick calls for reasons of their own. */
    private static final double MARGIN_NANOS = 100e6;

    /** So many successes are averaged evenly, and later ones with this memory. */
    private static final int MEMORY = 256;

    /** How long a departure or a success says something about the present. */
    private static final long RECENT_NANOS = 30_000_000_000L;

    /** One endpoint's usual latency. */
    private static final class Usual {
        private double nanos;
        private int samples;
    }

    /** The least recently used comes first. */
    private final Map<Long, Usual> usual = new LinkedHashMap<>(4, 0.75f, true);

    private final LastTwoClients served = new LastTwoClients();
    private final LastTwoClients departed = new LastTwoClients();
    private boolean anyEvidence;
    private long evidenceAt;

    /** Reports a success. {@code now} is the ticker's reading. */
    public synchronized void onSuccess(Call call, long latencyNanos, long now) {
        served.add(call.client(), now);
        Usual known = usual.computeIfAbsent(call.endpoint().id(), id -> new Usual());
        if (usual.size() > MOST_ENDPOINTS) {
            usual.remove(usual.keySet().iterator().next());
        }
        // While callers are giving up, slow answers are the trouble, and must not become the usual.
        boolean troubled = anyEvidence && now - evidenceAt < RECENT_NANOS;
        if (known.samples == 0 || !troubled || (double) latencyNanos < WELL_PAST * known.nanos) {
            known.samples = Math.min(MEMORY, known.samples + 1);
            known.nanos += ((double) latencyNanos - known.nanos) / known.samples;
        }
    }

    /** Reports a departure, {@code elapsedNanos} after the call was sent to the upstream. */
    public synchronized boolean isEvidence(Call call, long elapsedNanos, long now) {
        Usual known = usual.get(call.endpoint().id());
        return known != null
                && (double) elapsedNanos >= WELL_PAST * known.nanos + MARGIN_NANOS
                && speaksForOthers(call, now);
    }

    /** Reports a departure that the caller of this method has found to be late. */
    public synchronized boolean speaksForOthers(Call call, long now) {
        // One client's run of departures counts once for each departure of another.
        boolean shared = !departed.isLatest(call.client()) && departed.anyOther(call.client(), now - RECENT_NANOS);
        departed.add(call.client(), now);
        if (!shared && served.anyOther(call.client(), now - RECENT_NANOS)) {
            return false;
        }
        anyEvidence = true;
        evidenceAt = now;
        return true;
    }
}
