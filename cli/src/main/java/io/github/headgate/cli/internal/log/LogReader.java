package io.github.headgate.cli.internal.log;

import io.github.headgate.actuate.internal.view.Phrases;
import io.github.headgate.cli.internal.format.LineParser;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.format.UnreadableLineException;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads log files, says how it has read each, and counts the lines that hold no request. */
public final class LogReader {

    /** An application's log may have many other lines before its first request. */
    private static final int MOST_LINES_BEFORE_A_REQUEST = 10_000;

    private static final int MOST_SHOWN = 5;

    /** The sort needs a small buffer for each 100,000 requests or so. */
    private static final long MOST_REQUESTS = 500_000_000;

    /** A query, all after a word that announces a credential, and any long run of letters with a digit in it. */
    private static final Pattern MAYBE_SECRET = Pattern.compile(
            "(?i)(?<=\\?)[^\\s\"]++|(?<=key|token|secret|password|authorization|cookie|bearer|basic)\\W.*|(?=[\\w+=-]*\\d)[\\w+=-]{20,}");

    /** How much of a line is looked at for showing it. */
    private static final int SHOWN_LENGTH = 200;

    private final LogOptions options;
    private final InputStream standardInput;
    private final PrintWriter messages;
    private final Progress progress;
    private long requests;
    private long skipped;

    public LogReader(LogOptions options, InputStream standardInput, PrintWriter messages, Progress progress) {
        this.options = options;
        this.standardInput = standardInput;
        this.messages = messages;
        this.progress = progress;
    }

    /** Gives the requests in the order of the files, of which {@code -} is standard input. */
    public void read(List<Path> files, Consumer<LogEntry> sink) {
        progress.begin(lines -> "Read " + Text.number(lines) + " lines...");
        for (Path file : files) {
            boolean piped = file.toString().equals("-");
            String name = piped ? "Standard input" : file.toString();
            try (InputStream source = piped ? standardInput : Files.newInputStream(file);
                    LogInput input = new LogInput(source)) {
                read(name, input, sink);
            } catch (IOException failure) {
                throw UnusableInputException.of(name, failure);
            }
        }
        if (requests == 0) {
            throw new UnusableInputException("There is no request to work on.");
        }
    }

    private void read(String name, LogInput input, Consumer<LogEntry> sink) throws IOException {
        LineParser parser = new LineParser(options);
        List<String> samples = new ArrayList<>();
        long found = 0;
        long unreadable = 0;
        long number = 0;
        boolean binary = false;
        for (String line = input.readLine();
                line != null && (found > 0 || unreadable < MOST_LINES_BEFORE_A_REQUEST);
                line = input.readLine()) {
            number++;
            progress.step();
            String problem = line.length() > LogInput.LONGEST_LINE
                    ? "it has over " + Text.number(LogInput.LONGEST_LINE) + " characters"
                    : null;
            try {
                LogEntry entry = problem == null ? parser.parse(line) : null;
                if (entry != null) {
                    found++;
                    accept(entry, sink);
                }
            } catch (UnreadableLineException failure) {
                problem = failure.getMessage();
            }
            if (problem != null && ++unreadable <= MOST_SHOWN) {
                samples.add("\n  Line " + number + ": " + problem + ".\n    " + redacted(line));
                binary |= line.indexOf('\0') >= 0;
            }
        }
        if (found == 0 && unreadable > 0) {
            throw noLog(name, binary, samples);
        }
        skipped += unreadable;
        messages.println(name + ": "
                + (found == 0 ? "no requests" : Phrases.count(found, "request") + " in " + parser.description()) + "."
                + (unreadable == 0
                        ? ""
                        : "\nSkipped " + Phrases.count(unreadable, "line")
                                + (unreadable > MOST_SHOWN ? ", such as:" : ":") + String.join("", samples)));
    }

    private void accept(LogEntry entry, Consumer<LogEntry> sink) {
        if (++requests > MOST_REQUESTS) {
            throw new UnusableInputException(
                    "The logs have over " + Text.number(MOST_REQUESTS) + " requests. Give fewer at a time.");
        }
        sink.accept(entry);
    }

    private static UnusableInputException noLog(String name, boolean binary, List<String> samples) {
        if (binary) {
            return new UnusableInputException(name + " is no access log, because it is not text. Only gzip is unpacked;"
                    + " unpack anything else into a pipe, and give - as the file.");
        }
        return new UnusableInputException(name + " is no access log that can be read:" + String.join("", samples)
                + "\nA log has a request on each line: in the common or combined format, as Reactor Netty or an AWS load balancer"
                + " writes it, as a JSON object, or as CSV or TSV under a line that names the columns.");
    }

    private static String redacted(String line) {
        String start = line.substring(0, Math.min(line.length(), SHOWN_LENGTH)).replace('\t', ' ');
        return Text.printable(MAYBE_SECRET.matcher(start).replaceAll("..."));
    }

    public long requests() {
        return requests;
    }

    public long skipped() {
        return skipped;
    }
}
