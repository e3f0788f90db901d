package io.github.headgate.internal.usage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteErrorCode;

/** The tables of the usage file, and the way to them from every earlier format. */
final class FileFormat {

    /** "HGUS", which tells the file from another program's database. */
    private static final int APPLICATION_ID = 0x48475553;

    private static final List<String> TO_FORMAT_1 = List.of("PRAGMA application_id = " + APPLICATION_ID, """
CREATE TABLE usage (
  quota TEXT NOT NULL, per TEXT NOT NULL, ends INTEGER NOT NULL, key TEXT NOT NULL,
  starts INTEGER NOT NULL, zone TEXT NOT NULL, used INTEGER NOT NULL, quota_limit INTEGER NOT NULL,
  notified INTEGER NOT NULL, anonymous INTEGER NOT NULL, label TEXT,
  PRIMARY KEY (quota, per, ends, key)
) WITHOUT ROWID""");

    private static final List<String> TO_FORMAT_2 = List.of(
            """
CREATE TABLE usage_changes (
  number INTEGER PRIMARY KEY, quota TEXT, per TEXT, ends INTEGER, key TEXT, starts INTEGER, zone TEXT,
  used INTEGER, quota_limit INTEGER, notified INTEGER, anonymous INTEGER, label TEXT
)""",
            "CREATE TABLE usage_owner (application TEXT NOT NULL)",
            """
CREATE TABLE overrides (
  number INTEGER PRIMARY KEY AUTOINCREMENT, application TEXT NOT NULL,
  ends INTEGER NOT NULL, kept_until INTEGER NOT NULL, entry TEXT NOT NULL
)""",
            "CREATE TABLE consumers (id TEXT PRIMARY KEY, answer TEXT NOT NULL, answered INTEGER NOT NULL) WITHOUT ROWID");

    private static final List<String> TO_FORMAT_3 = List.of(
            "ALTER TABLE usage ADD COLUMN credited INTEGER NOT NULL DEFAULT 0",
            "ALTER TABLE usage ADD COLUMN used_at_credit INTEGER NOT NULL DEFAULT 0",
            "ALTER TABLE usage_changes ADD COLUMN credited INTEGER",
            "ALTER TABLE usage_changes ADD COLUMN used_at_credit INTEGER",
            """
CREATE TABLE adjustments (
  quota TEXT NOT NULL, per TEXT NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, ends INTEGER NOT NULL, note TEXT NOT NULL,
  PRIMARY KEY (quota, per, key, id)
) WITHOUT ROWID""",
            """
CREATE TABLE for_redis (
  number INTEGER PRIMARY KEY AUTOINCREMENT, quota TEXT, per TEXT, ends INTEGER, key TEXT, starts INTEGER, zone TEXT,
  used INTEGER, quota_limit INTEGER, notified INTEGER, anonymous INTEGER, label TEXT, credited INTEGER,
  used_at_credit INTEGER, id TEXT, note TEXT
)""",
            "CREATE TABLE notes (key TEXT PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID",
            "INSERT INTO notes VALUES ('file', lower(hex(randomblob(12))))");

    /**
     * Step N leads from format N to the next, and an empty file is format 0. A released step never changes. A new one
     * must leave the last release's statements working, since that may still be draining while the step runs.
     */
    private static final List<List<String>> STEPS = List.of(TO_FORMAT_1, TO_FORMAT_2, TO_FORMAT_3);

    private FileFormat() {}

    /** Throws if the file is damaged, newer or not Headgate's. It changes nothing. */
    static void check(Database database, Path path) throws SQLException, IOException {
        if (Files.size(path) == 0) {
            return;
        }
        if (database.number("PRAGMA application_id") != APPLICATION_ID) {
            throw UnusableFileException.of(
                    path, "This is not a usage file of Headgate, and is left as it is. Name another file.");
        }
        formatOf(database, path);
        if (!"ok".equals(database.text("PRAGMA quick_check(1)"))) {
            throw new SQLException("The check failed", null, SQLiteErrorCode.SQLITE_CORRUPT.code);
        }
    }

    private static int formatOf(Database database, Path path) throws SQLException {
        int format = (int) database.number("PRAGMA user_version");
        if (format > STEPS.size()) {
            throw UnusableFileException.of(
                    path,
                    "A newer Headgate wrote this file, in format " + format + "; this one reads format " + STEPS.size()
                            + ". Run the newer release, or name another file.");
        }
        return format;
    }

    /** Takes all steps or none. Of two processes that start together, the second finds none left. */
    static void migrate(Database database, Path path) throws SQLException {
        database.inTransaction(same -> {
            for (List<String> step : STEPS.subList(formatOf(database, path), STEPS.size())) {
                for (String statement : step) {
                    database.run(statement);
                }
            }
            // Also with no step to take, so that a read-only file shows now and not at the first request.
            database.run("PRAGMA user_version = " + STEPS.size());
            return database;
        });
    }
}
