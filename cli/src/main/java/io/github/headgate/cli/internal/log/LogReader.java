package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Reads log files one after another, and says how it has read each. */
public final class LogReader {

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

    /** Gives the requests in the order of the files, of which {@code -} is standard input. The sink runs on another thread. */
    public void read(List<Path> files, Consumer<LogEntry> sink) {
        progress.begin(lines -> "Read " + Text.number(lines) + " lines...");
        try (Handoff<LogEntry> entries = new Handoff<>(LogEntry::length, sink)) {
            for (Path file : files) {
                FileScan scan = scan(file, entries);
                messages.println(scan.conclude());
                requests += scan.requests;
                skipped += scan.unreadable;
            }
        }
        if (requests == 0) {
            throw new UnusableInputException("There is no request to work on.");
        }
    }

    private FileScan scan(Path file, Consumer<LogEntry> sink) {
        boolean piped = file.toString().equals("-");
        String name = piped ? "Standard input" : file.toString();
        FileScan scan = new FileScan(name, options, sink);
        try (InputStream source = piped ? standardInput : Files.newInputStream(file);
                LogInput input = new LogInput(source);
                Handoff<String> lines = new Handoff<>(String::length, scan)) {
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                lines.accept(line);
                progress.step();
            }
        } catch (IOException failure) {
            throw UnusableInputException.of(name, failure);
        }
        return scan;
    }

    public long requests() {
        return requests;
    }

    public long skipped() {
        return skipped;
    }
}
