package io.github.headgate.cli.internal.format;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The common log format, and the combined one, which adds the referrer and the user agent. nginx's packages add
 * {@code X-Forwarded-For} after those. Reactor Netty writes the common format behind the logger's own prefix.
 */
record CommonFormat(LogOptions options) implements LineFormat {

    /** Apache writes a quote inside a value as {@code \"}. The quantifiers are possessive, which keeps the time linear. */
    static final String QUOTED = "\"([^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+)";

    private static final Pattern LINE = Pattern.compile(
            "(?<!\\S)(\\S++)[ \\t]++\\S++[ \\t]++(\\S++)[ \\t]++\\[(\\d[^\\]]{8,64}+\\]?)(?<=\\])\\]?[ \\t]++" + QUOTED
                    + "\"[ \\t]++(\\S++)",
            Pattern.DOTALL);

    private static final Pattern NEXT_VALUE = Pattern.compile(QUOTED + "(?:\"|$)", Pattern.DOTALL);
    private static final List<String> HEADERS = List.of("referer", "user-agent", "x-forwarded-for");

    /** Apache's {@code vhost_combined} starts with the server's name and port. */
    private static final Pattern VIRTUAL_HOST = Pattern.compile("([\\w-]*+[.:][\\w.:-]++)[ \\t]++");

    @Override
    public @Nullable RawLine read(String line) throws UnreadableLineException {
        Matcher found = LINE.matcher(line);
        if (!found.find()) {
            return null;
        }
        RawLine raw = new RawLine(options);
        raw.set(Field.ADDRESS, found.group(1));
        raw.set(Field.USER, found.group(2));
        String time = found.group(3);
        // A zone's name, as in [Europe/Berlin], keeps its bracket.
        raw.set(Field.TIME, time.contains("[") ? time : time.substring(0, time.length() - 1));
        raw.set(Field.PATH, found.group(4));
        raw.set(Field.STATUS, found.group(5));
        if (raw.get(Field.PATH).isEmpty()) {
            throw new UnreadableLineException("its client sent no request");
        }
        if (found.start() > 0) {
            Matcher host = VIRTUAL_HOST.matcher(line).region(0, found.start());
            raw.set(Field.HOST, host.matches() ? host.group(1) : null);
        }
        if (!options.headers().isEmpty()) {
            Matcher value = NEXT_VALUE.matcher(line).region(found.end(), line.length());
            for (int i = 0; i < HEADERS.size() && value.find(); i++) {
                raw.setHeader(HEADERS.get(i), value.group(1));
            }
        }
        return raw;
    }

    @Override
    public String description() {
        return "the common or combined format";
    }
}
