package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LineParser;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.format.UnreadableLineException;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.internal.endpoint.view.Phrases;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the requests among the lines of one file, and counts and samples the other lines. */
final class FileScan implements Consumer<String> {

    /** An application's log may have many other lines before its first request. */
    private static final int MOST_LINES_BEFORE_A_REQUEST = 10_000;

    private static final int MOST_SHOWN = 5;
    private static final int SHOWN_LENGTH = 200;

    /** A query, all after a word that announces a credential, and any long run of letters with a digit in it. */
    private static final Pattern MAYBE_SECRET = Pattern.compile(
            "(?i)(?<=\\?)[^\\s\"]++|(?<=key|token|secret|password|authorization|cookie|bearer|basic)\\W.*|(?=[\\w+=-]*\\d)[\\w+=-]{20,}");

    private final String name;
    private final LineParser parser;
    private final Consumer<LogEntry> sink;
    private final StringBuilder samples = new StringBuilder();
    private long lines;
    private boolean binary;

    long requests;
    long unreadable;

    FileScan(String name, LogOptions options, Consumer<LogEntry> sink) {
        this.name = name;
        this.parser = new LineParser(options);
        this.sink = sink;
    }

    @Override
    public void accept(String line) {
        lines++;

        try {
            LogEntry entry = parser.parse(line);
            if (entry != null) {
                requests++;
                sink.accept(entry);
            }
        } catch (UnreadableLineException failure) {
            skip(line, String.valueOf(failure.getMessage()));
        }
    }

    private void skip(String line, String why) {
        if (++unreadable <= MOST_SHOWN) {
            String start =
                    line.substring(0, Math.min(line.length(), SHOWN_LENGTH)).replace('\t', ' ');
            samples.append("\n  Line " + lines + ": " + why + ".\n    "
                    + Text.printable(MAYBE_SECRET.matcher(start).replaceAll("...")));
            binary |= line.indexOf('\0') >= 0;
        }
        if (requests == 0 && unreadable == MOST_LINES_BEFORE_A_REQUEST) {
            throw noLog();
        }
    }

    /**
     * Says how the file was read, after its last line.
     *
     * @throws UnusableInputException if it has lines, but no request
     */
    String conclude() {
        if (requests == 0 && unreadable > 0) {
            throw noLog();
        }
        return name + ": "
                + (requests == 0 ? "no requests" : Phrases.count(requests, "request") + " in " + parser.description())
                + "."
                + (unreadable == 0
                        ? ""
                        : "\nSkipped " + Phrases.count(unreadable, "line")
                                + (unreadable > MOST_SHOWN ? ", such as:" : ":") + samples);
    }

    private UnusableInputException noLog() {
        if (binary) {
            return new UnusableInputException(name + " is no access log, because it is not text. Only gzip is unpacked;"
                    + " unpack anything else into a pipe, and give - as the file.");
        }
        return new UnusableInputException(name + " is no access log that can be read:" + samples
                + "\nA log has a request on each line: in the common or combined format, as Reactor Netty, Envoy, HAProxy, Caddy or AWS"
                + " writes it, as a JSON object, or as CSV or TSV under a line that names the columns.");
    }
}
