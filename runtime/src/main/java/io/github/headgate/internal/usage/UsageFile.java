package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * The SQLite database of the local quotas, which this process holds alone. Its methods block, and take turns fairly, so
 * that a long export does not hold up a save.
 */
public final class UsageFile implements UsageHistory, AutoCloseable {

    /** "HGUS", which tells the file from another program's database. */
    private static final int APPLICATION_ID = 0x48475553;

    /** Changing the table needs a new version, and a migration from every earlier one. */
    private static final int FORMAT = 1;

    /** A gateway that is being replaced may need a moment to let go. */
    private static final int LOCK_WAIT_MILLIS = 3000;

    private static final String TABLE = """
CREATE TABLE usage (
  quota TEXT NOT NULL, per TEXT NOT NULL, ends INTEGER NOT NULL, key TEXT NOT NULL,
  starts INTEGER NOT NULL, zone TEXT NOT NULL, used INTEGER NOT NULL, quota_limit INTEGER NOT NULL,
  notified INTEGER NOT NULL, anonymous INTEGER NOT NULL, label TEXT,
  PRIMARY KEY (quota, per, ends, key)
) WITHOUT ROWID""";

    private final Lock turn = new ReentrantLock(true);
    private final Path path;
    final Connection database;

    @FunctionalInterface
    private interface Work<T> {
        T run() throws SQLException;
    }

    private UsageFile(Path path, Connection database) {
        this.path = path;
        this.database = database;
    }

    /** A file that is locked, damaged, newer or not Headgate's is left as it is, and reported as a mistake in the configuration. */
    public static UsageFile open(Path file) {
        Path path = file.toAbsolutePath().normalize();
        UsageFile opened = null;
        try {
            Path folder = path.getParent();
            if (folder != null && !Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            SQLiteConfig config = new SQLiteConfig();
            config.setBusyTimeout(LOCK_WAIT_MILLIS);
            config.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
            opened = new UsageFile(path, config.createConnection("jdbc:sqlite:" + path.toUri()));
            opened.checkOrCreate();
            return opened;
        } catch (SQLException | IOException | RuntimeException failure) {
            if (opened != null) {
                opened.close();
            }
            throw failure instanceof InvalidConfigurationException refusal
                    ? refusal
                    : refusal(path, adviceFor(failure));
        }
    }

    private void checkOrCreate() throws SQLException, IOException {
        long application = Long.parseLong(query("PRAGMA application_id"));
        long format = Long.parseLong(query("PRAGMA user_version"));
        if (Files.size(path) == 0) {
            inTransaction(() -> query(TABLE)
                    + query("PRAGMA application_id = " + APPLICATION_ID)
                    + query("PRAGMA user_version = " + FORMAT));
        } else if (application != APPLICATION_ID) {
            throw refusal(path, "This is not a usage file of Headgate, and is left as it is. Name another file.");
        } else if (format > FORMAT) {
            throw refusal(
                    path,
                    "A newer Headgate wrote this file, in format " + format + "; this one reads format " + FORMAT
                            + ". Run the newer release, or name another file.");
        } else if (!query("PRAGMA quick_check(1)").equals("ok")) {
            throw new SQLException("The check failed", null, SQLiteErrorCode.SQLITE_CORRUPT.code);
        }
        query("PRAGMA journal_mode = WAL");
        // A write takes the lock for good, and shows a read-only file now and not at the first request.
        query("PRAGMA user_version = " + FORMAT);
    }

    private static String adviceFor(Exception failure) {
        return switch (SQLiteErrorCode.getErrorCode(
                failure instanceof SQLException sql ? sql.getErrorCode() & 0xff : -1)) {
            case SQLITE_BUSY, SQLITE_LOCKED ->
                "The file is locked by another process. Stop that one, give each instance a file of its own, or share the quotas with store: redis.";
            case SQLITE_CORRUPT, SQLITE_NOTADB ->
                "The file is damaged or is no usage file, and is left as it is. Restore a backup, or move it away to start from no usage.";
            default ->
                "The file cannot be opened for writing (" + failure
                        + "). Name a file in a folder that the gateway may write to.";
        };
    }

    static InvalidConfigurationException refusal(Path path, String fix) {
        return new InvalidConfigurationException(
                List.of(new Mistake("headgate.usage.file", path.toString(), fix, null)));
    }

    Path path() {
        return path;
    }

    /** Stores all of the rows or none. An anonymous count of zero is deleted. */
    public void write(List<UsageRow> rows) {
        inTurn(() -> inTransaction(() -> {
            try (PreparedStatement insert = database.prepareStatement(
                    "INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
                for (UsageRow row : rows) {
                    if (row.used() == 0 && row.key().anonymous()) {
                        delete(row);
                        continue;
                    }
                    bind(insert, Position.of(row));
                    insert.setLong(5, row.period().start());
                    insert.setString(6, row.period().zone().getId());
                    insert.setLong(7, row.used());
                    insert.setLong(8, row.limit());
                    insert.setLong(9, row.notified());
                    insert.setBoolean(10, row.key().anonymous());
                    insert.setString(11, row.key().label());
                    insert.executeUpdate();
                }
            }
            return rows;
        }));
    }

    @Override
    public int shards() {
        return 1;
    }

    @Override
    public List<UsageRow> rowsAfter(int shard, Position position, int most) {
        return inTurn(() -> {
            try (PreparedStatement select = database.prepareStatement(
                    "SELECT * FROM usage WHERE (quota, per, ends, key) > (?, ?, ?, ?) ORDER BY quota, per, ends, key LIMIT ?")) {
                bind(select, position);
                select.setInt(5, most);
                List<UsageRow> rows = new ArrayList<>();
                try (ResultSet found = select.executeQuery()) {
                    while (found.next()) {
                        rows.add(rowOf(found));
                    }
                }
                return rows;
            }
        });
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

    /** The latest end, up to this time, of any of the quota's rows; 0 if there is none. */
    long lastEnd(QuotaId quota, long time) {
        return inTurn(() -> {
            try (PreparedStatement select = database.prepareStatement(
                    "SELECT max(ends) FROM usage WHERE quota = ? AND per = ? AND ends <= ?")) {
                select.setString(1, quota.name());
                select.setString(2, quota.per().label());
                select.setLong(3, time);
                try (ResultSet found = select.executeQuery()) {
                    return found.next() ? found.getLong(1) : 0;
                }
            }
        });
    }

    @Override
    public void remove(int shard, List<UsageRow> rows) {
        inTurn(() -> inTransaction(() -> {
            for (UsageRow row : rows) {
                delete(row);
            }
            return rows;
        }));
    }

    private void delete(UsageRow row) throws SQLException {
        try (PreparedStatement delete =
                database.prepareStatement("DELETE FROM usage WHERE (quota, per, ends, key) = (?, ?, ?, ?)")) {
            bind(delete, Position.of(row));
            delete.executeUpdate();
        }
    }

    private static void bind(PreparedStatement statement, Position position) throws SQLException {
        statement.setString(1, position.quota());
        statement.setString(2, position.per());
        statement.setLong(3, position.end());
        statement.setString(4, position.key());
    }

    /** The first value of the result, if there is one. */
    private String query(String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            if (!statement.execute(sql)) {
                return "";
            }
            try (ResultSet found = statement.getResultSet()) {
                return found.next() ? found.getString(1) : "";
            }
        }
    }

    private <T> T inTransaction(Work<T> work) throws SQLException {
        query("BEGIN IMMEDIATE");
        try {
            T result = work.run();
            query("COMMIT");
            return result;
        } catch (SQLException | RuntimeException failure) {
            try {
                query("ROLLBACK");
            } catch (SQLException rolledBackAlready) {
                failure.addSuppressed(rolledBackAlready); // SQLite does that itself when the disk is full.
            }
            throw failure;
        }
    }

    private <T> T inTurn(Work<T> work) {
        turn.lock();
        try {
            return work.run();
        } catch (SQLException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        inTurn(() -> {
            database.close();
            return database;
        });
    }
}
