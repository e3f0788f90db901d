package io.github.headgate.internal.usage;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Uses the file as the release with format 1 did: locked until it closes, and with absolute counts. */
final class FormatOneProcess implements AutoCloseable {

    private final Connection connection;

    FormatOneProcess(Path file) throws SQLException {
        connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
        execute("PRAGMA locking_mode = EXCLUSIVE");
        execute(
                "CREATE TABLE usage (quota TEXT, per TEXT, ends INTEGER, key TEXT, starts INTEGER, zone TEXT, used INTEGER, quota_limit INTEGER, notified INTEGER, anonymous INTEGER, label TEXT, PRIMARY KEY (quota, per, ends, key)) WITHOUT ROWID");
        execute("PRAGMA application_id = 1212634451");
        execute("PRAGMA journal_mode = WAL");
        execute("PRAGMA user_version = 1");
    }

    /** Of ten calls in January 2027, with an event at the eighth. */
    FormatOneProcess count(String key, int used) throws SQLException {
        execute(
                "INSERT OR REPLACE INTO usage VALUES ('calls', 'month', 1801440000, '%s', 1798761600, 'UTC', %d, 10, %d, 0, NULL)"
                        .formatted(key, used, used < 8 ? 0 : 8));
        return this;
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
