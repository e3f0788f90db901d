package io.github.headgate.cli.internal.format;

import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to read logs, and what to keep of them. What no policy needs is dropped, because it may hold credentials.
 *
 * @param columns the user's names for columns, by field, such as {@code time} or {@code header:X-Tenant}
 * @param zone of times that name none
 * @param timeFormat null for the usual ones
 * @param headers in lower case
 */
public record LogOptions(
        Map<String, String> columns,
        ZoneId zone,
        @Nullable DateTimeFormatter timeFormat,
        List<String> headers,
        boolean keepQuery) {

    /** @throws IllegalArgumentException if there is no such field */
    public LogOptions {
        columns.keySet().forEach(Columns::checkField);
    }

    /** Takes a pattern of {@link DateTimeFormatter}, with English names. */
    public static DateTimeFormatter timeFormat(String pattern) {
        return Timestamps.formatOf(pattern);
    }
}
