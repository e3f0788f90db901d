package io.github.headgate.core.internal.statistics;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** The requests of one instance that met a policy or a ban, each counted once. It outlives reloads. */
public final class RequestTotals {

    public final LongAdder allowed = new LongAdder();
    public final LongAdder limited = new LongAdder();
    public final LongAdder shed = new LongAdder();
    public final LongAdder banned = new LongAdder();

    public Map<String, Long> byOutcome() {
        return new TreeMap<>(
                Map.of("allowed", allowed.sum(), "limited", limited.sum(), "shed", shed.sum(), "banned", banned.sum()));
    }
}
