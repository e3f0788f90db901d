package io.github.headgate.internal.settings;

import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The properties under {@code headgate.directory}.
 *
 * @param cache how long an answer is used before the directory is asked again
 */
public record DirectoryOptions(@Nullable URI url, Map<String, String> headers, Duration cache) {

    public static final DirectoryOptions DEFAULTS = new DirectoryOptions(null, Map.of(), Duration.ofMinutes(1));

    @Override
    public String toString() {
        return withoutSecrets(url, headers) + ", cache " + cache;
    }

    /** The headers and the query may hold credentials. */
    static String withoutSecrets(@Nullable URI url, Map<String, String> headers) {
        String shown = url == null ? "none" : url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
        return "url " + shown + ", headers " + new TreeSet<>(headers.keySet());
    }
}
