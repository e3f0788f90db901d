package io.github.headgate.internal.usage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * The SQLite database at {@code usage.file}, which is opened at its first use, and which other processes may use too.
 * Its methods block, and take turns fairly, so that a long export does not hold up a save. They throw an {@link
 * UnusableFileException}; a file that is damaged, newer or not Headgate's is left as it is.
 */
public final class UsageFile implements AutoCloseable {

    /** For a process that keeps the whole file until it exits, so that there is no point in waiting. */
    private static final Duration SHORT_WAIT = Duration.ofMillis(100);

    /** For another process's transaction. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(5);

    /** Processes share a write-ahead log through memory, so two machines that used one would damage the file. */
    private static final Pattern NETWORK_DISK = Pattern.compile("(?i)nfs.*|cifs|smb.*|.*ceph.*|.*gluster.*|lustre|9p");

    private final Lock turn = new ReentrantLock(true);
    private final Path path;
    private final Pause afterFailure = new Pause();
    private @Nullable UnusableFileException lastFailure;
    private volatile @Nullable Database database;
    private volatile boolean closed;

    public UsageFile(Path file) {
        this.path = file.toAbsolutePath().normalize();
    }

    Path path() {
        return path;
    }

    boolean isAt(Path file) {
        return path.equals(file.toAbsolutePath().normalize());
    }

    boolean isOpen() {
        return database != null;
    }

    boolean exists() {
        return isOpen() || Files.exists(path);
    }

    <T> T read(Database.Work<T> work) {
        turn.lock();
        try {
            return work.run(connected());
        } catch (SQLException failure) {
            throw UnusableFileException.of(path, failure);
        } finally {
            turn.unlock();
        }
    }

    /** As one transaction. The work may {@link #read}. */
    <T> T write(Database.Work<T> work) {
        return read(open -> open.inTransaction(work));
    }

    private Database connected() {
        if (closed) {
            throw UnusableFileException.of(path, "The gateway is stopping.");
        }
        Database open = database;
        if (open != null) {
            return open;
        }
        // Checking a large file takes seconds.
        if (lastFailure != null && !lastFailure.locked && !afterFailure.isOver()) {
            throw lastFailure;
        }
        long begun = System.nanoTime();
        try {
            open = lastFailure == null ? openOnceUnlocked(begun) : open();
            database = open;
            return open;
        } catch (SQLException | IOException | RuntimeException failure) {
            lastFailure = UnusableFileException.of(path, failure);
            afterFailure.after(begun);
            throw lastFailure;
        }
    }

    /**
     * A process that opens or closes the file locks it for a moment. SQLite does not wait for every such lock: it gives up
     * at once where waiting could deadlock, as when two processes turn on the write-ahead log together.
     */
    private Database openOnceUnlocked(long begun) throws SQLException, IOException {
        while (true) {
            try {
                return open();
            } catch (SQLException failure) {
                if (!UnusableFileException.of(path, failure).locked
                        || System.nanoTime() - begun > LONG_WAIT.toNanos()) {
                    throw failure;
                }
            }
        }
    }

    private Database open() throws SQLException, IOException {
        if (!Files.isDirectory(folder())) {
            Files.createDirectories(folder());
        }
        NativeLibrary.load(folder());
        Database opened = new Database(path, SHORT_WAIT);
        try {
            FileFormat.check(opened, path);
            opened.waitForLocks(LONG_WAIT);
            FileFormat.migrate(opened, path);
            opened.run("PRAGMA journal_mode = " + (isOnTheNetwork() ? "DELETE" : "WAL"));
            // From its first read of the log, a connection shows in the file's locks.
            opened.run("PRAGMA user_version");
            return opened;
        } catch (SQLException | IOException | RuntimeException failure) {
            opened.close();
            throw failure;
        }
    }

    private Path folder() {
        return Objects.requireNonNullElse(path.getParent(), path);
    }

    private boolean isOnTheNetwork() {
        try {
            return NETWORK_DISK.matcher(Files.getFileStore(path).type()).matches();
        } catch (IOException noMountTable) {
            return false;
        }
    }

    /**
     * Throws if an application of another name counts in the file and still runs, since their counts would be mixed. One
     * that has stopped is taken to be this one under an earlier name.
     */
    void reserveCountsFor(String application) {
        read(open -> {
            open.run("INSERT INTO usage_owner SELECT ? WHERE NOT EXISTS (SELECT * FROM usage_owner)", application);
            String owner = String.valueOf(open.text("SELECT application FROM usage_owner"));
            if (!owner.equals(application)) {
                takeOver(open, owner, application);
            }
            return open;
        });
    }

    /** SQLite grants an exclusive lock only while no other connection has the file open. */
    private void takeOver(Database open, String owner, String application) throws SQLException {
        try {
            open.waitForLocks(SHORT_WAIT);
            open.run("PRAGMA locking_mode = EXCLUSIVE");
            open.run("UPDATE usage_owner SET application = ?", application);
        } catch (SQLException failure) {
            throw UnusableFileException.of(path, failure).locked
                    ? UnusableFileException.of(
                            path,
                            "A gateway with another spring.application.name, '" + owner
                                    + "', counts in this file. Give each a file of its own, or stop that one first.")
                    : UnusableFileException.of(path, failure);
        } finally {
            disconnect(); // Lets go of the lock.
        }
    }

    /**
     * Shows a copy of a file that another process has locked, even against readers. That process may write meanwhile, so
     * the copy may lag or fail its check. Closing any handle of a file drops this process's locks on it, so there is no
     * copy while the file is open here.
     */
    void readCopy(Consumer<UsageFile> reader) throws IOException {
        Path copies = Files.createTempDirectory(folder(), path.getFileName() + "-copy-");
        try (UsageFile copy = new UsageFile(copies.resolve("usage.db"))) {
            turn.lock();
            try {
                if (isOpen()) {
                    return;
                }
                Files.copy(path, copy.path);
                Files.copy(Path.of(path + "-wal"), Path.of(copy.path + "-wal"));
            } finally {
                turn.unlock();
            }
            reader.accept(copy);
        } finally {
            FileSystemUtils.deleteRecursively(copies);
        }
    }

    /** The next use opens it afresh. */
    void disconnect() {
        turn.lock();
        try {
            Database open = database;
            database = null;
            lastFailure = null;
            if (open != null) {
                open.close();
            }
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
    }
}
