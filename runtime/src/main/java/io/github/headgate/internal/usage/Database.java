package io.github.headgate.internal.usage;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One connection to an SQLite database, for one thread at a time. */
final class Database implements AutoCloseable {

    @FunctionalInterface
    interface Work<T> {
        T run(Database database) throws SQLException;
    }

    @FunctionalInterface
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;

    Database(Path path, Duration lockWait) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout((int) lockWait.toMillis());
        config.setGetGeneratedKeys(false); // The driver would follow each insert with a query.
        this.connection = config.createConnection("jdbc:sqlite:" + path.toUri());
    }

    /** Sets how long a statement waits for another process. */
    void waitForLocks(Duration time) throws SQLException {
        run("PRAGMA busy_timeout = " + time.toMillis());
    }

    <T> List<T> query(RowReader<T> reader, String sql, Object... values) throws SQLException {
        List<T> rows = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            if (statement.execute()) {
                try (ResultSet found = statement.getResultSet()) {
                    while (found.next()) {
                        rows.add(reader.read(found));
                    }
                }
            }
        }
        return rows;
    }

    /** The first value of the result; null if there is none. */
    @Nullable
    String text(String sql, Object... values) throws SQLException {
        List<String> rows = query(row -> row.getString(1), sql, values);
        return rows.isEmpty() ? null : rows.get(0);
    }

    /** The first value of the result; 0 if there is none. */
    long number(String sql, Object... values) throws SQLException {
        String text = text(sql, values);
        return text == null ? 0 : Long.parseLong(text);
    }

    void run(String sql, Object... values) throws SQLException {
        text(sql, values);
    }

    /** Runs the statement once for each item, and tells how many rows that changed. */
    <T> int runForEach(String sql, Iterable<T> items, Function<T, @Nullable Object[]> valuesOf) throws SQLException {
        int changed = 0;
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (T item : items) {
                bind(statement, valuesOf.apply(item));
                changed += statement.executeUpdate();
            }
        }
        return changed;
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }

    /** No other process writes while the work runs, and all of it is stored or none. */
    <T> T inTransaction(Work<T> work) throws SQLException {
        run("BEGIN IMMEDIATE");
        try {
            T result = work.run(this);
            run("COMMIT");
            return result;
        } catch (SQLException | RuntimeException failure) {
            try {
                run("ROLLBACK");
            } catch (SQLException rolledBackAlready) {
                failure.addSuppressed(rolledBackAlready); // SQLite does that itself when the disk is full.
            }
            throw failure;
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }
}
