package io.github.headgate.internal.metering;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the lines of a stream that need no parsing. Nearly all of its events carry a token or two and differ in little else, and
 * parsing each would cost a third of the gateway's throughput. A line is taken for a repeat of the last parsed one if it is about as
 * long, and has no name that could report anything. Only the estimate of the text depends on that guess, and never a reported count.
 */
final class RepeatedEvents {

    /** How the names of all counts and of an error end, and an escape that could disguise one. */
    private static final List<String> REPORTING = List.of("tokens\"", "ount\"", "error\"", "\\u");

    /** In bytes. It covers a longer word, and OpenAI's padding. */
    private static final int LARGEST_DIFFERENCE = 16;

    /** So that the estimate follows the text. */
    private static final int MOST_IN_A_ROW = 15;

    private final List<String> markers;
    private int parsedLength;
    private int repeats;

    RepeatedEvents(Set<String> costFields) {
        // As the bytes of a name look when a line is read as Latin-1.
        markers = Stream.concat(
                        REPORTING.stream(),
                        costFields.stream()
                                .map(path -> new String(
                                        path.substring(path.lastIndexOf('.') + 1)
                                                .getBytes(StandardCharsets.UTF_8),
                                        StandardCharsets.ISO_8859_1)))
                .toList();
    }

    /** Gives the position of the line feed that ends a repeat, or -1 if what starts at {@code from} must be parsed. */
    int endOfRepeat(byte[] bytes, int from, int to) {
        if (repeats == MOST_IN_A_ROW) {
            return -1;
        }
        String text = new String(
                bytes, from, Math.min(to - from, parsedLength + LARGEST_DIFFERENCE), StandardCharsets.ISO_8859_1);
        int end = text.indexOf('\n');
        if (end < Math.max(2, parsedLength - LARGEST_DIFFERENCE)
                || text.charAt(text.charAt(end - 1) == '\r' ? end - 2 : end - 1) != '}') {
            return -1;
        }
        for (String marker : markers) {
            if (text.contains(marker)) {
                return -1;
            }
        }
        repeats++;
        return from + end;
    }

    void onParsed(int length) {
        parsedLength = length;
        repeats = 0;
    }
}
