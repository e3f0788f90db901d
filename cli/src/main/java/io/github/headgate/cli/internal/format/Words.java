package io.github.headgate.cli.internal.format;

import org.jspecify.annotations.Nullable;

/**
 * Steps through the values of a line, which spaces divide unless they are in quotes. A regular expression says the
 * same more briefly, but takes as long as all the rest of reading a line.
 */
final class Words {

    private final String line;
    private int at;

    Words(String line, int start) {
        this.line = line;
        this.at = start;
    }

    /** Without its quotes, or empty at the end of the line. A quote that is left open runs to the end. */
    String next() {
        skipSpaces();
        boolean quoted = isAtQuote();
        int start = quoted ? at + 1 : at;
        int end = quoted ? closingQuote(start) : indexOrEnd(' ', start);
        at = Math.min(end + 1, line.length());
        return line.substring(start, end);
    }

    void skip(int values) {
        for (int i = 0; i < values; i++) {
            skipSpaces();
            at = Math.min((isAtQuote() ? closingQuote(at + 1) : indexOrEnd(' ', at)) + 1, line.length());
        }
    }

    /** The next value that is in quotes, or empty if there is none. */
    String nextQuoted() {
        at = indexOrEnd('"', at);
        return next();
    }

    /** The word before this place, whatever its quotes, or empty at the start of the line. */
    String previous() {
        while (at > 0 && line.charAt(at - 1) == ' ') {
            at--;
        }
        int end = at;
        at = line.lastIndexOf(' ', end - 1) + 1;
        return line.substring(at, end);
    }

    /** As {@link #previous}, with all words before it that end in a comma. */
    String previousList() {
        String list = previous();
        int end = at + list.length();
        while (line.startsWith(", ", at - 2)) {
            previous();
        }
        return line.substring(at, end);
    }

    /** The first value in quotes that follows at least so many with none, or null. */
    @Nullable
    String quotedAfter(int plainValues) {
        int plain = 0;
        for (skipSpaces(); at < line.length(); skipSpaces()) {
            if (isAtQuote() && plain >= plainValues) {
                return next();
            }
            plain = isAtQuote() ? 0 : plain + 1;
            skip(1);
        }
        return null;
    }

    private boolean isAtQuote() {
        return at < line.length() && line.charAt(at) == '"';
    }

    private void skipSpaces() {
        while (at < line.length() && line.charAt(at) == ' ') {
            at++;
        }
    }

    private int closingQuote(int start) {
        int end = indexOrEnd('"', start);
        while (end < line.length() && isEscaped(end)) {
            end = indexOrEnd('"', end + 1);
        }
        return end;
    }

    /** Apache writes a quote inside a value as {@code \"}, and a backslash as two. */
    private boolean isEscaped(int quote) {
        int first = quote;
        while (line.charAt(first - 1) == '\\') {
            first--;
        }
        return (quote - first) % 2 == 1;
    }

    private int indexOrEnd(char wanted, int from) {
        int index = line.indexOf(wanted, from);
        return index < 0 ? line.length() : index;
    }
}
