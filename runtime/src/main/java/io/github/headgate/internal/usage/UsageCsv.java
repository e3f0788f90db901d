package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.UsageRow;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** A whole usage report, to be streamed as CSV. The first page is read already, so that a failure can still set the status. */
public record UsageCsv(UsageReport report, List<String> by, UsageReport.Page first) {

    public static final String TYPE = "text/csv;charset=UTF-8";

    /** A spreadsheet runs a cell that starts so as a formula, even in quotes. With apostrophes it gets one more, so that an import can take one off. */
    private static final Pattern FORMULA = Pattern.compile("'*\\s*[=+\\-@\\uFF1D\\uFF0B\\uFF0D\\uFF20]");

    /** Some spreadsheets split at a semicolon. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\\s]");

    /** One item for each page, which is read only when the client has room for it, and never on an event loop. */
    public Flux<byte[]> bytes() {
        Flux<UsageReport.Page> rest = Flux.<UsageReport.Page, UsageReport.Page>generate(() -> first, (last, pages) -> {
            if (last.next() == null) {
                pages.complete();
                return last;
            }
            UsageReport.Page page = report.pageAt(last.next());
            pages.next(page);
            return page;
        });
        return rest.startWith(first)
                .map(UsageCsv::linesOf)
                .startWith(header(by))
                .map(lines -> lines.getBytes(StandardCharsets.UTF_8))
                .subscribeOn(Schedulers.boundedElastic());
    }

    static String header(List<String> by) {
        return lineOf(Stream.of(
                        List.of("quota", "key", "from", "to", "used", "limit"),
                        by,
                        List.of("per", "zone", "credited", "complete"))
                .flatMap(List::stream)
                .toList());
    }

    private static String linesOf(UsageReport.Page page) {
        return page.usage().stream().map(row -> lineOf(row.columns().values())).collect(Collectors.joining());
    }

    private static String lineOf(Collection<?> values) {
        return values.stream()
                .map(value -> value instanceof String text ? asText(text) : value.toString())
                .collect(Collectors.joining(",", "", "\r\n"));
    }

    /** Amounts that a store lacks, as an import takes them. */
    static String ofIncrements(List<UsageRow> rows, String id) {
        return rows.stream()
                .map(row -> lineOf(new UsageReport.Row(row, row.used(), Map.of(), 0, true, List.of())
                                        .columns()
                                        .values())
                                .strip()
                        + "," + id)
                .collect(Collectors.joining("\n", header(List.of()).strip() + ",id\n", ""));
    }

    /** The name that {@link #asText} wrote so, once it is out of its quotes. */
    static String nameIn(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }

    private static String asText(String name) {
        String safe = FORMULA.matcher(name).lookingAt() ? "'" + name : name;
        return NEEDS_QUOTES.matcher(safe).find() ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }
}
