package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.report.Plot;
import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The tables and plots of one command, written as they are made. */
final class Report {
    private final Path folder;
    private final PrintStream console;
    private final StringBuilder text = new StringBuilder();

    Report(Path folder, PrintStream console) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.console = console;
    }

    void add(String title, Table table) throws IOException {
        String section = "## " + title + "\n\n" + table + "\n";
        console.print(section);
        save("report.md", text.append(section).toString());
    }

    void add(String name, Plot plot) throws IOException {
        save("overload-" + name.replaceAll("[^\\w-]", "_") + ".svg", plot.svg());
    }

    void save(String file, String content) throws IOException {
        Files.writeString(folder.resolve(file), content);
    }
}
