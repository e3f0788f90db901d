package io.github.headgate.cli.internal.format;

import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** HAProxy's {@code option httplog}, with or without the prefix of syslog. */
record HaproxyFormat(LogOptions options) implements LineFormat {

    @Override
    public @Nullable RawLine read(String line) {
        int timeStart = line.indexOf(" [");
        if (timeStart < 0) {
            return null;
        }
        String client = new Words(line, timeStart).previous();
        Words words = new Words(line, timeStart);
        String time = words.next();
        words.skip(2); // The frontend and the server.
        String timers = words.next();
        String status = words.next();
        if (!client.contains(":") || !time.endsWith("]") || StringUtils.countMatches(timers, '/') != 4) {
            return null;
        }
        RawLine raw = new RawLine(options);
        raw.set(Field.TIME, time);
        raw.set(Field.ADDRESS, client.substring(0, client.lastIndexOf(':')));
        raw.set(Field.STATUS, status.equals("-1") ? null : status);
        raw.set(Field.PATH, words.nextQuoted());
        return raw;
    }

    @Override
    public String description() {
        return "the format of HAProxy";
    }
}
