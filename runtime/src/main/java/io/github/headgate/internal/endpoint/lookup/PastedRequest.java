package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.internal.endpoint.view.BadRequestException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A request as an operator has it at hand: a curl command, an HTTP request, a URL or a path.
 *
 * @param method null if the text does not say, and likewise {@code target}, which is a URL or a path, and {@code body}
 */
record PastedRequest(
        @Nullable String method,
        @Nullable String target,
        List<Map.Entry<String, String>> headers,
        @Nullable String body) {

    static final PastedRequest NONE = new PastedRequest(null, null, List.of(), null);

    private static final Pattern REQUEST_LINE =
            Pattern.compile("(?i)(?:([a-z]++)\\s++)?((?:/|https?://)\\S*+)(?:\\s++HTTP/[\\d.]++)?");
    private static final Pattern HEADER = Pattern.compile("(:?[\\w!#$%&'*+.^`|~-]++)\\s*+:(.*+)");

    static PastedRequest parse(String text) {
        return text.matches("(?is)(\\$\\s*+)?curl(\\.exe)?\\s.*") ? CurlCommand.parse(text) : parseHead(text);
    }

    /** The lines may start with the mark that {@code curl -v} gives them. */
    private static PastedRequest parseHead(String text) {
        List<String> lines = text.lines()
                .map(line -> line.replaceFirst("^>", "").strip())
                .takeWhile(line -> !line.isEmpty())
                .toList();
        Matcher first = REQUEST_LINE.matcher(lines.isEmpty() ? "" : lines.get(0));
        boolean hasFirst = first.matches();
        String method = hasFirst ? first.group(1) : null;
        String target = hasFirst ? first.group(2) : null;
        List<Map.Entry<String, String>> headers = new ArrayList<>();
        for (int i = hasFirst ? 1 : 0; i < lines.size(); i++) {
            Map.Entry<String, String> header = header(lines.get(i), "Line " + (i + 1));
            switch (header.getKey()) {
                case ":method" -> method = header.getValue();
                case ":path" -> target = header.getValue();
                case ":authority" -> headers.add(Map.entry(HttpHeaders.HOST, header.getValue()));
                default -> headers.add(header);
            }
        }
        String body = text.lines()
                .skip(lines.size())
                .filter(line -> !line.strip().equals(">"))
                .collect(Collectors.joining("\r\n"))
                .strip();
        return new PastedRequest(method, target, headers, body.isEmpty() ? null : body);
    }

    static Map.Entry<String, String> header(String line, String place) {
        Matcher header = HEADER.matcher(line.strip());
        if (!header.matches()) {
            throw new BadRequestException(
                    place + " of the request is no header. Give a path, a curl command, or an HTTP request");
        }
        return Map.entry(header.group(1), header.group(2).strip());
    }
}
