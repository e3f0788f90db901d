package io.github.headgate.benchmarks.report;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A Markdown table. Numbers are shown with one decimal. */
public final class Table {
    private final StringBuilder text = new StringBuilder();

    public Table(List<String> columns) {
        add(columns);
        add(Collections.nCopies(columns.size(), "---"));
    }

    public void add(List<?> cells) {
        text.append(cells.stream().map(Table::shown).collect(Collectors.joining(" | ", "| ", " |\n")));
    }

    public static String shown(Object cell) {
        return cell instanceof Double number ? String.format(Locale.ROOT, "%.1f", number) : cell.toString();
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
