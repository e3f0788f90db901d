package io.github.headgate.cli.internal.format;

import io.github.headgate.internal.identity.IpAddresses;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** The fields of one line as its format found them, and the rules by which they become a request, alike for all formats. */
final class RawLine {

    static final int FIRST_HEADER = Field.values().length;

    private static final int LONGEST_ADDRESS = 253;

    /** What a decoder puts in place of bytes that are not UTF-8. */
    private static final char UNDECODABLE = '\uFFFD';

    private final LogOptions options;
    private final String[] values;

    RawLine(LogOptions options) {
        this.options = options;
        this.values = new String[FIRST_HEADER + options.headers().size()];
        Arrays.fill(values, "");
    }

    /** A dash is how most servers write a value that they do not have. */
    void set(int slot, @Nullable String value) {
        String text = value == null ? "" : value.strip();
        values[slot] = text.equals("-") ? "" : text;
    }

    void set(Field field, @Nullable String value) {
        set(field.slot(), value);
    }

    void setHeader(String name, @Nullable String value) {
        int index = options.headers().indexOf(name);
        if (index >= 0) {
            set(FIRST_HEADER + index, value);
        }
    }

    void useHostAsAddress() {
        set(Field.ADDRESS, get(Field.HOST));
        set(Field.HOST, null);
    }

    String get(Field field) {
        return values[field.slot()];
    }

    LogEntry toEntry(Timestamps timestamps) throws UnreadableLineException {
        long time = timestamps.parse(get(Field.DATE), get(Field.TIME));
        splitRequestLine();
        splitUrl();
        String target = get(Field.PATH);
        if (!get(Field.QUERY).isEmpty() && target.startsWith("/") && !target.contains("?")) {
            target += get(Field.QUERY).startsWith("?") ? get(Field.QUERY) : "?" + get(Field.QUERY);
        }
        int query = options.keepQuery() ? -1 : target.indexOf('?');
        int status = status();
        return new LogEntry(
                time,
                address(),
                // Servers log the name that was tried, even if its password was wrong.
                status == HttpStatus.UNAUTHORIZED.value() ? "" : user(),
                get(Field.METHOD),
                query < 0 || LogEntry.isMalformed(target) ? target : target.substring(0, query),
                host(),
                status,
                List.of(Arrays.copyOfRange(values, FIRST_HEADER, values.length)));
    }

    /** A request line is {@code GET /path HTTP/1.1}, with no version in HTTP/0.9. */
    private void splitRequestLine() throws UnreadableLineException {
        String line = get(Field.PATH);
        int space = line.startsWith("/") ? -1 : line.indexOf(' ');
        if (space > 0) {
            int version = line.lastIndexOf(" HTTP/");
            set(Field.METHOD, line.substring(0, space));
            set(Field.PATH, line.substring(space, version < 0 ? line.length() : version));
        }
        if (!get(Field.METHOD).isEmpty() && HttpHeaderValidationUtil.validateToken(get(Field.METHOD)) >= 0) {
            throw new UnreadableLineException("its method is not one of HTTP");
        }
    }

    private void splitUrl() throws UnreadableLineException {
        String target = get(Field.PATH);
        if (target.isEmpty() || target.startsWith("/") || target.equals("*")) {
            return;
        }
        int scheme = target.indexOf("://");
        if (scheme < 0) {
            throw new UnreadableLineException("its request has no path");
        }
        int path = scheme + "://".length();
        while (path < target.length() && target.charAt(path) != '/' && target.charAt(path) != '?') {
            path++;
        }
        set(
                Field.HOST,
                target.substring(Math.max(scheme + "://".length(), target.lastIndexOf('@', path - 1) + 1), path));
        set(Field.PATH, target.startsWith("/", path) ? target.substring(path) : "/" + target.substring(path));
    }

    /** Logs add the default port, which clients leave out of the header that routes are matched by. */
    private String host() {
        String host = get(Field.HOST);
        return host.endsWith(":80") || host.endsWith(":443") ? host.substring(0, host.lastIndexOf(':')) : host;
    }

    /** Whether the client is named by a list, as in {@code X-Forwarded-For}. */
    boolean isForwarded() {
        return get(Field.ADDRESS).indexOf(',') >= 0;
    }

    private String address() throws UnreadableLineException {
        // Each proxy adds to the end. Some write a word for an address that they do not know.
        String address = isForwarded()
                ? Stream.of(get(Field.ADDRESS).split(",", -1))
                        .map(String::strip)
                        .filter(each -> IpAddresses.parse(each) != null)
                        .findFirst()
                        .orElse("")
                : get(Field.ADDRESS);
        boolean single = !address.isEmpty() && address.length() <= LONGEST_ADDRESS;
        for (int i = 0; single && i < address.length(); i++) {
            char c = address.charAt(i);
            single = c > ' ' && c <= '~' && c != '"' && c != '\'';
        }
        if (!single) {
            throw new UnreadableLineException(
                    address.isEmpty() ? "it has no client's address" : "its client is not one address or host name");
        }
        return address;
    }

    private String user() throws UnreadableLineException {
        String user = get(Field.USER);
        if (user.indexOf(UNDECODABLE) >= 0) {
            throw new UnreadableLineException("its user's name is not in UTF-8, so it cannot be told from others");
        }
        return user.equals("\"\"") ? "" : user; // Apache writes an empty name in this way.
    }

    private int status() throws UnreadableLineException {
        String status = get(Field.STATUS);
        // A table that has been through a data frame has 200.0.
        int number = status.isEmpty()
                ? 0
                : NumberUtils.toInt(status.endsWith(".0") ? status.substring(0, status.length() - 2) : status, -1);
        if (number < 0 || number > 999) {
            throw new UnreadableLineException("its status is not a number of three digits");
        }
        return number;
    }
}
