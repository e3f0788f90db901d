package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.format.LogEntry;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** The method and target of a logged request, parsed only as far as they are asked for. */
final class RequestLine {

    private final String method;
    private final String target;
    private final String rawPath;
    private @Nullable PathContainer path;

    RequestLine(LogEntry entry) {
        method = entry.method().isEmpty() ? "GET" : entry.method();
        target = entry.target().isEmpty() ? "/" : entry.target();
        int end = StringUtils.indexOfAny(target, '?', '#');
        rawPath = end < 0 ? target : target.substring(0, end);
    }

    boolean isWellFormed() {
        return !LogEntry.isMalformed(target);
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

    /** The first value. A semicolon divides nothing, as in the gateway. */
    @Nullable
    String query(String name) {
        List<String> values = new QueryStringDecoder(target, StandardCharsets.UTF_8, true, Integer.MAX_VALUE, true)
                .parameters()
                .get(name);
        return values == null ? null : values.get(0);
    }
}
