package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Removes the history that {@code usage.keep} no longer asks for. It blocks. */
final class UsagePruner {

    /** Two runs of the pruner, so that a late one misses nothing. */
    private static final long OVERLAP_SECONDS = 2 * QuotaStores.PRUNE_PERIOD.toSeconds();

    private UsagePruner() {}

    static void prune(UsageHistory history, int keep, Instant now) {
        long oldest = now.atOffset(ZoneOffset.UTC).minusMonths(keep).toEpochSecond();
        for (int shard = 0; shard < history.shards(); shard++) {
            remove(history, shard, quota -> new UsageScan.Wanted(Long.MIN_VALUE, oldest, null), row -> true);
            // Made-up keys could fill every hour of every month, so they are kept for as many periods, if that is less.
            remove(
                    history,
                    shard,
                    quota -> {
                        long period = quota.per().longestSeconds();
                        long until = now.getEpochSecond() - keep * period;
                        return new UsageScan.Wanted(until - 2 * period - OVERLAP_SECONDS, until, null);
                    },
                    row -> row.key().anonymous());
        }
    }

    private static void remove(
            UsageHistory history, int shard, Function<QuotaId, UsageScan.Wanted> ends, Predicate<UsageRow> test) {
        UsageScan scan = new UsageScan(history, shard, ends, UsageHistory.Position.START);
        while (!scan.isDone() && !Thread.currentThread().isInterrupted()) {
            List<UsageRow> rows = scan.next().stream().filter(test).toList();
            if (!rows.isEmpty()) {
                history.remove(shard, rows);
            }
        }
    }
}
