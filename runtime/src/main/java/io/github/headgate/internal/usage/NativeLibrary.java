package io.github.headgate.internal.usage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;
import org.sqlite.SQLiteJDBCLoader;

/** Loads SQLite's native library, which its driver must first unpack into a folder that allows programs. */
final class NativeLibrary {

    private static final String FOLDER = "org.sqlite.tmpdir";

    private static boolean loaded;

    private NativeLibrary() {}

    /** @param spare stands in for a temporary folder that is read-only or {@code noexec}, as in many containers */
    static synchronized void load(Path spare) {
        if (loaded) {
            return;
        }
        String named = System.getProperty(FOLDER);
        String usual = named != null ? named : System.getProperty("java.io.tmpdir");
        boolean useSpare = named == null && !allowsPrograms(Path.of(usual)) && allowsPrograms(spare);
        try {
            loaded = useSpare ? loadFrom(spare) : SQLiteJDBCLoader.initialize();
        } catch (Exception failure) {
            throw new UnusableFileException(
                    FOLDER,
                    useSpare ? spare.toString() : usual,
                    "SQLite's native library cannot be unpacked into this folder, or loaded from it ("
                            + failure.getMessage() + "). Start Java with -D" + FOLDER
                            + "=FOLDER, for a folder that is writable and not mounted noexec.",
                    false);
        }
    }

    /** The library is deleted once it is loaded, or each crash would leave a copy on a disk that nobody clears. */
    private static boolean loadFrom(Path spare) throws Exception {
        Path folder = Files.createTempDirectory(spare, "sqlite-");
        System.setProperty(FOLDER, folder.toString());
        try {
            return SQLiteJDBCLoader.initialize();
        } finally {
            System.clearProperty(FOLDER);
            FileSystemUtils.deleteRecursively(folder.toFile());
        }
    }

    private static boolean allowsPrograms(Path folder) {
        try {
            Path probe = Files.createTempFile(folder, "sqlite-", null);
            boolean allowed = probe.toFile().setExecutable(true) && Files.isExecutable(probe);
            Files.delete(probe);
            return allowed;
        } catch (IOException unwritable) {
            return false;
        }
    }
}
