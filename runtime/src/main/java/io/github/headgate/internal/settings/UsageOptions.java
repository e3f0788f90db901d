package io.github.headgate.internal.settings;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The properties under {@code headgate.usage}.
 *
 * @param keep the months of history
 * @param path where callers read their own standing, with no trailing slash; null for nowhere
 * @param events null if none are sent
 */
public record UsageOptions(
        Path file,
        int keep,
        @Nullable String path,
        @Nullable Events events) {

    public static final UsageOptions DEFAULTS = new UsageOptions(Path.of("headgate-usage.db"), 13, null, null);

    /** The receiver of usage events. */
    public record Events(URI url, Map<String, String> headers, Duration every) {

        public static final Duration USUAL_PERIOD = Duration.ofSeconds(10);

        @Override
        public String toString() {
            return DirectoryOptions.withoutSecrets(url, headers) + ", every " + every;
        }
    }

    /** Whether a request's path, below the base path, is the usage path, with or without a trailing slash. */
    public static boolean isAt(String usagePath, String path) {
        return path.startsWith(usagePath) && (path.length() == usagePath.length() || path.equals(usagePath + "/"));
    }
}
