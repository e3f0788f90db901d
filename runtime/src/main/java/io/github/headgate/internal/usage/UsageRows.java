package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The counts in the usage file, and the log of their latest changes, from which another process learns of them. */
public record UsageRows(UsageFile file) implements UsageHistory {

    /** Some seconds of the heaviest traffic. A process that is further behind reads all counts again. */
    static final int CHANGES_KEPT = 50_000;

    static final String COLUMNS =
            "quota, per, ends, key, starts, zone, used, quota_limit, notified, anonymous, label, credited, used_at_credit";

    private static final String OF_A_KEY = " FROM adjustments WHERE (quota, per, ends, key) = (?, ?, ?, ?)";
    private static final String ONE_ROW = " FROM usage WHERE (quota, per, ends, key) = (?, ?, ?, ?)";
    private static final String ADD = """
            INSERT INTO usage (%s) VALUES (?1, ?2, ?3, ?4, ?5, ?6, max(0, ?7), ?8, ?9, ?10, ?11, ?12, ?13)
            ON CONFLICT DO UPDATE SET used = max(0, min(%d, used + ?7)), quota_limit = ?8,
              notified = max(notified, ?9), label = ?11
            """.formatted(COLUMNS, Usage.MOST);

    /** A row as a change left it. The numbers have no gaps. */
    record Change(long number, UsageRow row) {}

    /** Adds each row's {@code used} to the stored count, as one transaction. */
    public void add(List<UsageRow> differences) {
        file.write(database -> add(database, differences));
    }

    /** As above, within a transaction. Gives the number of the last change. */
    long add(Database database, List<UsageRow> differences) throws SQLException {
        database.runForEach(ADD, differences, UsageRows::valuesOf);
        logChanges(database, differences);
        // Made-up keys that were charged nothing would fill the disk.
        database.runForEach(
                "DELETE" + ONE_ROW + " AND used = 0 AND credited = 0",
                differences.stream()
                        .filter(row -> row.key().anonymous() && row.used() <= 0)
                        .toList(),
                row -> keyOf(Position.of(row)));
        return lastChange();
    }

    private void logChanges(Database database, List<UsageRow> changed) throws SQLException {
        database.runForEach(
                "INSERT INTO usage_changes (" + COLUMNS + ") SELECT " + COLUMNS + ONE_ROW,
                changed,
                row -> keyOf(Position.of(row)));
        database.run("DELETE FROM usage_changes WHERE number <= ?", lastChange() - CHANGES_KEPT);
    }

    /** Within a transaction. Gives the row as it is left, unless the adjustment has no effect. */
    Optional<UsageRow> adjust(Database database, Adjustment adjustment) throws SQLException {
        Position at = Position.of(adjustment.row());
        boolean repeated = !adjustment.id().isEmpty()
                && database.number(
                                "INSERT OR IGNORE INTO adjustments VALUES (?, ?, ?, ?, ?, ?) RETURNING 1",
                                at.quota(),
                                at.per(),
                                at.key(),
                                adjustment.id(),
                                at.end(),
                                adjustment.note())
                        == 0;
        UsageRow before = database.query(UsageRows::rowOf, "SELECT " + COLUMNS + ONE_ROW, keyOf(at)).stream()
                .findFirst()
                .orElse(null);
        UsageRow after = adjustment.applyTo(before);
        if (repeated || (after.equals(before) && adjustment.id().isEmpty())) {
            return Optional.empty();
        }
        database.runForEach(
                "REPLACE INTO usage (" + COLUMNS + ") VALUES (?" + ", ?".repeat(12) + ")",
                List.of(after),
                UsageRows::valuesOf);
        logChanges(database, List.of(after));
        return Optional.of(after);
    }

    @Override
    public Map<String, String> creditsOf(UsageRow row) {
        return file
                .read(database -> database.query(
                        found -> Map.entry(found.getString(1), found.getString(2)),
                        "SELECT id, note" + OF_A_KEY + " AND note <> '' LIMIT " + MOST_CREDITS_SHOWN,
                        keyOf(Position.of(row))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public int shardOf(String key) {
        return 0;
    }

    long lastChange() {
        return file.read(database -> database.number("SELECT max(number) FROM usage_changes"));
    }

    List<Change> changesAfter(long number, int most) {
        return file.read(database -> database.query(
                found -> new Change(found.getLong("number"), rowOf(found)),
                "SELECT " + COLUMNS + ", number FROM usage_changes WHERE number > ? ORDER BY number LIMIT ?",
                number,
                most));
    }

    @Override
    public int shards() {
        return 1;
    }

    @Override
    public List<UsageRow> rowsFrom(int shard, Position position, int most) {
        return file.read(database -> database.query(
                UsageRows::rowOf,
                "SELECT " + COLUMNS
                        + " FROM usage WHERE (quota, per, ends, key) >= (?, ?, ?, ?) ORDER BY quota, per, ends, key LIMIT "
                        + most,
                keyOf(position)));
    }

    /** The latest end, up to this time, of any of the quota's rows; 0 if there is none. */
    long lastEnd(QuotaId quota, long time) {
        return file.read(database -> database.number(
                "SELECT max(ends) FROM usage WHERE quota = ? AND per = ? AND ends <= ?",
                quota.name(),
                quota.per().label(),
                time));
    }

    @Override
    public void remove(int shard, List<UsageRow> rows) {
        file.write(database -> database.runForEach("DELETE" + ONE_ROW, rows, row -> keyOf(Position.of(row)))
                + database.runForEach("DELETE" + OF_A_KEY, rows, row -> keyOf(Position.of(row))));
    }

    private static Object[] keyOf(Position position) {
        return new Object[] {position.quota(), position.per(), position.end(), position.key()};
    }

    static @Nullable Object[] valuesOf(UsageRow row) {
        return new @Nullable Object[] {
            row.quota().name(),
            row.quota().per().label(),
            row.period().end(),
            row.key().id(),
            row.period().start(),
            row.period().zone().getId(),
            row.used(),
            row.limit(),
            row.notified(),
            row.key().anonymous(),
            row.key().label(),
            row.credit().amount(),
            row.credit().usedBefore()
        };
    }

    static UsageRow rowOf(ResultSet found) throws SQLException {
        return new UsageRow(
                new QuotaId(found.getString(1), CalendarUnit.ofLabel(found.getString(2))),
                new QuotaKey(found.getString(4), found.getString(11), found.getBoolean(10)),
                new Period(found.getLong(5), found.getLong(3), ZoneId.of(found.getString(6))),
                found.getLong(7),
                found.getLong(8),
                found.getLong(9),
                new Credit(found.getLong(12), found.getLong(13)));
    }
}
