package io.github.headgate.cli.internal.format;

import io.github.headgate.internal.identity.IpAddresses;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The common log format, {@code ADDRESS - USER [TIME] "REQUEST" STATUS SIZE}, and the combined one, which adds the
 * referrer and the user agent. nginx's packages add {@code X-Forwarded-For} after those. Reactor Netty writes the common
 * format behind the logger's own prefix, so a line is read outwards from its time.
 */
record CommonFormat(LogOptions options) implements LineFormat {

    private static final List<String> HEADERS = List.of("referer", "user-agent", "x-forwarded-for");

    /** Apache's {@code vhost_combined} starts with the server's name and port. */
    private static final Pattern VIRTUAL_HOST = Pattern.compile("[\\w-]*+[.:][\\w.:-]++");

    @Override
    public @Nullable RawLine read(String line) throws UnreadableLineException {
        int timeEnd = line.indexOf("] \"");
        int timeStart = timeEnd < 0 ? -1 : line.lastIndexOf(" [", timeEnd);
        if (timeStart < 0) {
            return null;
        }
        RawLine raw = new RawLine(options);
        raw.set(Field.TIME, line.substring(timeStart + 2, timeEnd));
        Words before = new Words(line, timeStart);
        String user = before.previous();
        // Next comes what identd once told, which is now a dash. So any other word is of a name with spaces.
        boolean noIdent = before.previous().equals("-");
        int dash = noIdent ? -1 : line.lastIndexOf(" - ", timeStart - " - ".length());
        if (dash >= 0) {
            user = line.substring(dash + " - ".length(), timeStart);
            before = new Words(line, dash);
        }
        raw.set(Field.USER, user);
        String address = before.previousList();
        String host = before.previous();
        boolean hasHost = !host.isEmpty()
                && before.previous().isEmpty()
                && VIRTUAL_HOST.matcher(host).matches();
        // Behind a prefix, a plain word is more likely of that prefix than a client's name.
        boolean isClient =
                (noIdent || dash >= 0) && (host.isEmpty() || hasHost || StringUtils.containsAny(address, '.', ':'));
        if (!isClient && IpAddresses.parse(address) == null) {
            throw new UnreadableLineException("it has no client's address before its time");
        }
        raw.set(Field.ADDRESS, address);
        raw.set(Field.HOST, hasHost ? host : null);
        Words after = new Words(line, timeEnd + 1);
        raw.set(Field.PATH, after.next());
        String status = after.next();
        if (raw.get(Field.PATH).isEmpty() || status.isEmpty()) {
            throw new UnreadableLineException(
                    status.isEmpty() ? "it ends before its status" : "its client sent no request");
        }
        raw.set(Field.STATUS, status);
        if (!options.headers().isEmpty()) {
            HEADERS.forEach(header -> raw.setHeader(header, after.nextQuoted()));
        }
        return raw;
    }

    @Override
    public String description() {
        return "the common or combined format";
    }
}
