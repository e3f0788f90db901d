package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.format.LogEntry;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** The method and target of a logged request, parsed only as far as they are asked for. */
final class RequestLine {

    private static final Pattern BROKEN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    private final String method;
    private final String target;
    private final String rawPath;
    private @Nullable PathContainer path;

    RequestLine(LogEntry entry) {
        method = entry.method().isEmpty() ? "GET" : entry.method();
        target = entry.target().isEmpty() ? "/" : entry.target();
        int query = target.indexOf('?');
        rawPath = query < 0 ? target : target.substring(0, query);
    }

    /** If not, the server answers 400 before any filter sees the request. */
    boolean isWellFormed() {
        return rawPath.indexOf('%') < 0 || !BROKEN_ESCAPE.matcher(rawPath).find();
    }

    String method() {
        return method;
    }

    String rawPath() {
        return rawPath;
    }

    PathContainer path() {
        if (path == null) {
            path = PathContainer.parsePath(rawPath);
        }
        return path;
    }

    /** The first value. As in the gateway, a query that cannot be decoded has none. */
    @Nullable
    String query(String name) {
        try {
            List<String> values = new QueryStringDecoder(target, StandardCharsets.UTF_8, true, Integer.MAX_VALUE, true)
                    .parameters()
                    .get(name);
            return values == null ? null : values.get(0);
        } catch (IllegalArgumentException undecodable) {
            return null;
        }
    }
}
