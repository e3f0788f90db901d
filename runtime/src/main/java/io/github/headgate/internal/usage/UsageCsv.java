package io.github.headgate.internal.usage;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** A whole usage report, to be streamed as CSV. The first page is read already, so that a failure can still set the status. */
public record UsageCsv(UsageReport report, UsageReport.Page first) {

    public static final String TYPE = "text/csv;charset=UTF-8";

    /** A spreadsheet runs a cell that starts so as a formula, even in quotes. */
    private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@\\uFF1D\\uFF0B\\uFF0D\\uFF20]");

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
                .startWith("quota,key,from,to,used,limit\r\n")
                .map(lines -> lines.getBytes(StandardCharsets.UTF_8))
                .subscribeOn(Schedulers.boundedElastic());
    }

    private static String linesOf(UsageReport.Page page) {
        StringBuilder lines = new StringBuilder();
        for (UsageReport.Row row : page.usage()) {
            lines.append(String.join(
                            ",",
                            asText(row.quota()),
                            asText(row.key()),
                            row.from(),
                            row.to(),
                            Long.toString(row.used()),
                            Long.toString(row.limit())))
                    .append("\r\n");
        }
        return lines.toString();
    }

    private static String asText(String name) {
        String safe = FORMULA.matcher(name).lookingAt() ? "'" + name : name;
        return NEEDS_QUOTES.matcher(safe).find() ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }
}
