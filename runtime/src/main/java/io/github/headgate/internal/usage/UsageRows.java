package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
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
import org.jspecify.annotations.Nullable;

/** The counts in the usage file, and the log of their latest changes, from which another process learns of them. */
public record UsageRows(UsageFile file) implements UsageHistory {

    /** Some seconds of the heaviest traffic. A process that is further behind reads all counts again. */
    static final int CHANGES_KEPT = 50_000;

    private static final String COLUMNS =
            "quota, per, ends, key, starts, zone, used, quota_limit, notified, anonymous, label";
    private static final String ONE_ROW = " FROM usage WHERE (quota, per, ends, key) = (?, ?, ?, ?)";
    private static final String ADD = """
            INSERT INTO usage (%s) VALUES (?1, ?2, ?3, ?4, ?5, ?6, max(0, ?7), ?8, ?9, ?10, ?11)
            ON CONFLICT DO UPDATE SET used = max(0, min(%d, used + ?7)), quota_limit = ?8, notified = ?9, label = ?11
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
        database.runForEach(
                "INSERT INTO usage_changes (" + COLUMNS + ") SELECT " + COLUMNS + ONE_ROW,
                differences,
                row -> keyOf(Position.of(row)));
        // Made-up keys that were charged nothing would fill the disk.
        database.runForEach(
                "DELETE" + ONE_ROW + " AND used = 0",
                differences.stream()
                        .filter(row -> row.key().anonymous() && row.used() <= 0)
                        .toList(),
                row -> keyOf(Position.of(row)));
        long last = lastChange();
        database.run("DELETE FROM usage_changes WHERE number <= ?", last - CHANGES_KEPT);
        return last;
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
    public List<UsageRow> rowsAfter(int shard, Position position, int most) {
        return file.read(database -> database.query(
                UsageRows::rowOf,
                "SELECT " + COLUMNS
                        + " FROM usage WHERE (quota, per, ends, key) > (?, ?, ?, ?) ORDER BY quota, per, ends, key LIMIT "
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
        file.write(database -> database.runForEach("DELETE" + ONE_ROW, rows, row -> keyOf(Position.of(row))));
    }

    private static Object[] keyOf(Position position) {
        return new Object[] {position.quota(), position.per(), position.end(), position.key()};
    }

    private static @Nullable Object[] valuesOf(UsageRow row) {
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
            row.key().label()
        };
    }

    private static UsageRow rowOf(ResultSet found) throws SQLException {
        return new UsageRow(
                new QuotaId(found.getString(1), CalendarUnit.ofLabel(found.getString(2))),
                new QuotaKey(found.getString(4), found.getString(11), found.getBoolean(10)),
                new Period(found.getLong(5), found.getLong(3), ZoneId.of(found.getString(6))),
                found.getLong(7),
                found.getLong(8),
                found.getLong(9));
    }
}
