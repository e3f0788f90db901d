package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads, in order and in batches, the rows of one shard that are wanted. It skips the others unread. */
final class UsageScan {

    static final int BATCH = 1000;

    /**
     * The rows of one quota whose periods end above {@code after} and at most at {@code until}, in epoch seconds.
     *
     * @param key null for all
     */
    record Wanted(long after, long until, @Nullable String key) {
        static final Wanted NOTHING = new Wanted(Long.MIN_VALUE, Long.MIN_VALUE, null);
    }

    private final UsageHistory history;
    private final int shard;
    private final Function<QuotaId, Wanted> wantedOf;
    private final Map<QuotaId, Wanted> wantedByQuota = new HashMap<>();
    private UsageHistory.Position position;

    /** After a skip it is one, since the next row may lead to another. */
    private int batch = 1;

    private boolean done;

    /** @param wantedOf asked once for each quota that the shard holds */
    UsageScan(UsageHistory history, int shard, Function<QuotaId, Wanted> wantedOf, UsageHistory.Position from) {
        this.history = history;
        this.shard = shard;
        this.wantedOf = wantedOf;
        this.position = from;
    }

    static void findQuotas(UsageHistory history, Set<QuotaId> found) {
        for (int shard = 0; shard < history.shards(); shard++) {
            UsageScan scan = new UsageScan(history, shard, quota -> Wanted.NOTHING, UsageHistory.Position.START);
            while (!scan.isDone()) {
                scan.next();
            }
            found.addAll(scan.wantedByQuota.keySet());
        }
    }

    boolean isDone() {
        return done;
    }

    /** The next rows, all of one quota. There may be none although the scan is not done. */
    List<UsageRow> next() {
        List<UsageRow> read = history.rowsFrom(shard, position, batch);
        done = read.isEmpty();
        batch = BATCH;
        List<UsageRow> rows = new ArrayList<>(read.size());
        for (UsageRow row : read) {
            if (!row.quota().equals(read.get(0).quota())) {
                break;
            }
            Wanted wanted = wantedByQuota.computeIfAbsent(row.quota(), wantedOf);
            long end = row.period().end();
            if (end <= wanted.after() || end > wanted.until()) {
                skipTo(row, end > wanted.until() ? Long.MAX_VALUE : wanted.after() + 1, "");
                break;
            } else if (wanted.key() == null) {
                position = UsageHistory.Position.of(row).next();
                rows.add(row);
            } else {
                skipTo(row, end, wanted.key());
                history.rowsFrom(shard, position, 1).stream()
                        .filter(found -> UsageHistory.Position.of(found).equals(position))
                        .forEach(rows::add);
                skipTo(row, end + 1, "");
                break;
            }
        }
        return rows;
    }

    private void skipTo(UsageRow from, long end, String key) {
        position = new UsageHistory.Position(
                from.quota().name(), from.quota().per().label(), end, key);
        batch = 1;
    }
}
