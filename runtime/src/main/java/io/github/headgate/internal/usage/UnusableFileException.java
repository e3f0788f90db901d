package io.github.headgate.internal.usage;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteErrorCode;

/** Why the usage file cannot be used, and what to do about it. */
final class UnusableFileException extends IllegalStateException {

    private static final long serialVersionUID = 1;
    private static final String FILE = "headgate.usage.file";

    /** Whether another process is in the way, so that waiting helps. */
    final boolean locked;

    private final String property;
    private final String value;
    private final String advice;

    UnusableFileException(String property, String value, String advice, boolean locked) {
        super(value + ": " + advice);
        this.property = property;
        this.value = value;
        this.advice = advice;
        this.locked = locked;
    }

    static UnusableFileException of(Path file, String advice) {
        return new UnusableFileException(FILE, file.toString(), advice, false);
    }

    static UnusableFileException of(Path file, Exception failure) {
        if (failure instanceof UnusableFileException explained) {
            return explained;
        }
        return switch (SQLiteErrorCode.getErrorCode(
                failure instanceof SQLException sql ? sql.getErrorCode() & 0xff : -1)) {
            case SQLITE_BUSY, SQLITE_LOCKED ->
                new UnusableFileException(
                        FILE,
                        file.toString(),
                        "The file is locked by another process, such as an earlier release that is being replaced. Stop that one before this one.",
                        true);
            case SQLITE_CORRUPT, SQLITE_NOTADB ->
                of(
                        file,
                        "The file is damaged or is no usage file, and is left as it is. Restore a backup, or move it away to start from no usage.");
            default ->
                of(
                        file,
                        "The file cannot be written (" + failure
                                + "). It needs a folder that the gateway may write to, on a disk with room.");
        };
    }

    /** What stops start-up, or refuses a reload. */
    InvalidConfigurationException asRefusal() {
        return new InvalidConfigurationException(List.of(new Mistake(property, value, advice, null)));
    }
}
