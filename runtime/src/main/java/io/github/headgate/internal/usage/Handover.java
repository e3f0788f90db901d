package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.core.internal.usage.QuotaId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.ObjectUtils;

/**
 * What waits in the usage file to be added to Redis: the counts of a quota whose store has changed, and what a process
 * could not report before it stopped. Each has an id, so it counts once however often it is sent. Its methods block.
 */
record Handover(UsageFile file) {

    private static final String COLUMNS = UsageRows.COLUMNS + ", id, note";

    /** Notes that follow the rows: a call that may have added some of them already, and a session that ends with them. */
    private static final String DOUBT = "doubt ";

    private static final String STOPPED = "stopped ";

    /**
     * The id is the file's own and the number of its last change. So a backup that is restored is not added again, while
     * what a draining process counts later is.
     */
    private static final String TAKE_COUNTS = """
            INSERT INTO for_redis (%s)
            SELECT %s, (SELECT text FROM notes WHERE key = 'file') || '-'
              || (SELECT coalesce(max(number), 0) FROM usage_changes) || '@' || ends, ''
            FROM usage WHERE quota IN (?1, ?2)""".formatted(COLUMNS, UsageRows.COLUMNS);

    /** Their amounts are in the counts already. */
    private static final String TAKE_ADJUSTMENTS = """
            INSERT INTO for_redis (%s)
            SELECT quota, per, ends, key, starts, zone, 0, quota_limit, 0, anonymous, label, 0, 0, id, note
            FROM adjustments JOIN usage USING (quota, per, ends, key) WHERE quota IN (?1, ?2)""".formatted(COLUMNS);

    private record Waiting(long number, Adjustment adjustment) {}

    /** Tells whether the file had any. */
    boolean takeRowsOf(String quota) {
        Object[] names = {quota, new QuotaId(quota, CalendarUnit.MONTH).splits().name()};
        boolean any =
                file.read(database -> database.number("SELECT 1 FROM usage WHERE quota IN (?, ?) LIMIT 1", names)) > 0;
        return any
                && file.write(database -> {
                    database.run(TAKE_COUNTS, names);
                    database.run(TAKE_ADJUSTMENTS, names);
                    database.run("DELETE FROM usage WHERE quota IN (?, ?)", names);
                    database.run("DELETE FROM adjustments WHERE quota IN (?, ?)", names);
                    return true;
                });
    }

    void keep(LastingUsage.Leftovers leftovers, String session) {
        Map<String, String> notes = new HashMap<>(Map.of(STOPPED + session, session));
        leftovers.doubts().forEach(doubt -> notes.put(DOUBT + session + " " + notes.size(), doubt));
        file.write(database -> database.runForEach(
                        "INSERT INTO for_redis (" + COLUMNS + ") VALUES (?" + ", ?".repeat(13) + ", '')",
                        leftovers.rows(),
                        row -> ObjectUtils.addObjectToArray(
                                UsageRows.valuesOf(row),
                                Adjustment.increment(row, session).id()))
                + FileNotes.write(database, notes));
    }

    void deliverTo(OpenStore redis) {
        // Read first, so that no note is acted on before the rows that were written with it.
        Notes notes = new FileNotes(file);
        Map<String, String> doubts = notes.list(DOUBT, DOUBT, Integer.MAX_VALUE);
        Map<String, String> stopped = notes.list(STOPPED, STOPPED, Integer.MAX_VALUE);
        for (List<Waiting> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
            long last = batch.get(batch.size() - 1).number();
            redis.usage().adjust(batch.stream().map(Waiting::adjustment).toList());
            file.write(database -> database.number("DELETE FROM for_redis WHERE number <= ?", last));
        }
        doubts.forEach((key, doubt) -> {
            redis.usage().resolve(doubt);
            notes.write(Map.of(key, ""));
        });
        stopped.forEach((key, session) -> {
            redis.sessions().end(session);
            notes.write(Map.of(key, ""));
        });
    }

    private List<Waiting> nextBatch() {
        return file.read(database -> database.query(
                row -> new Waiting(
                        row.getLong("number"),
                        new Adjustment(UsageRows.rowOf(row), row.getString("id"), row.getString("note"))),
                "SELECT " + COLUMNS + ", number FROM for_redis ORDER BY number LIMIT " + UsageScan.BATCH));
    }
}
