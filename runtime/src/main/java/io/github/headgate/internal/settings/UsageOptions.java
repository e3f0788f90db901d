package io.github.headgate.internal.settings;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The properties under {@code headgate.usage}.
 *
 * @param keep the months of history
 * @param path where callers read their own standing, with no trailing slash; null for nowhere
 */
public record UsageOptions(Path file, int keep, @Nullable String path) {

    public static final UsageOptions DEFAULTS = new UsageOptions(Path.of("headgate-usage.db"), 13, null);

    /** Whether a request's path, below the base path, is the usage path, with or without a trailing slash. */
    public static boolean isAt(String usagePath, String path) {
        return path.startsWith(usagePath) && (path.length() == usagePath.length() || path.equals(usagePath + "/"));
    }
}
