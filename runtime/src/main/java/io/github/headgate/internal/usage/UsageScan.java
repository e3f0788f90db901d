package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads, in order and in batches, the rows of one shard whose periods end within a range. It skips the others unread. */
final class UsageScan {

    static final int BATCH = 1000;

    /** In epoch seconds: above {@code after}, and at most {@code until}. */
    record Ends(long after, long until) {}

    private final UsageHistory history;
    private final int shard;
    private final Function<QuotaId, Ends> endsOf;
    private final Map<QuotaId, Ends> ranges = new HashMap<>();
    private UsageHistory.Position position;
    private boolean done;

    /** @param endsOf asked once for each quota that the shard holds */
    UsageScan(UsageHistory history, int shard, Function<QuotaId, Ends> endsOf, UsageHistory.Position after) {
        this.history = history;
        this.shard = shard;
        this.endsOf = endsOf;
        this.position = after;
    }

    boolean isDone() {
        return done;
    }

    /** The next rows, all of one quota. There may be none although the scan is not done. */
    List<UsageRow> next() {
        List<UsageRow> read = history.rowsAfter(shard, position, BATCH);
        done = read.isEmpty();
        List<UsageRow> rows = new ArrayList<>(read.size());
        for (UsageRow row : read) {
            if (!row.quota().equals(read.get(0).quota())) {
                break;
            }
            Ends ends = ranges.computeIfAbsent(row.quota(), endsOf);
            long end = row.period().end();
            position = UsageHistory.Position.of(row);
            if (end <= ends.after() || end > ends.until()) {
                long skipTo = end > ends.until() ? Long.MAX_VALUE : ends.after() + 1;
                position = new UsageHistory.Position(position.quota(), position.per(), skipTo, "");
                break;
            }
            rows.add(row);
        }
        return rows;
    }
}
