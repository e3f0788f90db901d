package io.github.headgate.cli.internal.format;

import org.jspecify.annotations.Nullable;

/** The default log of Envoy, and that of Istio, which has more values in the middle and the peer's address at the end. */
record EnvoyFormat(LogOptions options) implements LineFormat {

    /** Two sizes and two durations. */
    private static final int VALUES_BEFORE_THE_HEADERS = 4;

    @Override
    public @Nullable RawLine read(String line) {
        int timeEnd = line.indexOf("Z] \"");
        int timeStart = line.lastIndexOf('[', timeEnd);
        if (timeStart < 0 || line.lastIndexOf(" - ", timeStart) >= 0) {
            return null;
        }
        RawLine raw = new RawLine(options);
        raw.set(Field.TIME, line.substring(timeStart + 1, timeEnd + 1));
        Words words = new Words(line, timeEnd + "Z]".length());
        raw.set(Field.PATH, words.next());
        raw.set(Field.STATUS, words.next());
        raw.set(Field.ADDRESS, words.quotedAfter(VALUES_BEFORE_THE_HEADERS)); // X-Forwarded-For.
        raw.setHeader("user-agent", words.next());
        words.skip(1); // The request's id.
        raw.set(Field.HOST, words.next());
        words.skip(4); // The upstream, its cluster, and both local addresses.
        if (raw.get(Field.ADDRESS).isEmpty()) {
            raw.set(Field.ADDRESS, words.next());
        }
        return raw.get(Field.PATH).startsWith("- ") ? null : raw; // A TCP connection has no request.
    }

    @Override
    public String description() {
        return "the format of Envoy or Istio";
    }
}
