package io.github.headgate.core.internal.quota;

import java.util.concurrent.atomic.LongAdder;

/** What this instance has seen of one quota name, for operators. It outlives reloads. Safe for any thread. */
public final class QuotaStatistics {

    public final LongAdder spent = new LongAdder();
    public final LongAdder refused = new LongAdder();

    /** The requests that went by their address's overflow budget, because there was no room for their key. */
    public final LongAdder untracked = new LongAdder();
}
