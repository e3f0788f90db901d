package io.github.headgate.internal.endpoint.view;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.usage.UsageCsv;
import io.github.headgate.internal.usage.UsageReport;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Answers {@code reports/usage}. It blocks. */
public record UsageReports(Generations generations, Clock clock) {

    /** One page. {@code next} is the parameter that gives the following page, and null on the last. */
    public record JsonPage(
            List<UsageReport.Row> usage, @Nullable String next) {}

    public JsonPage json(@Nullable String at, @Nullable String next) {
        UsageReport.Cursor start = next != null ? parse(next) : firstAt(at);
        UsageReport.Page page = orUnavailable(() -> report().pageAt(start));
        return new JsonPage(
                page.usage(), page.next() == null ? null : page.next().text());
    }

    public UsageCsv csv(@Nullable String at) {
        UsageReport.Cursor start = firstAt(at);
        UsageReport report = orUnavailable(this::report);
        return new UsageCsv(report, orUnavailable(() -> report.pageAt(start)));
    }

    private UsageReport report() {
        return generations.planServices().stores().report();
    }

    /** A sign would allow a year of nine digits, and overflow. */
    private UsageReport.Cursor firstAt(@Nullable String at) {
        try {
            return UsageReport.Cursor.first(
                    at != null ? LocalDate.parse(at.replaceFirst("^[+-]", "?")) : null, clock.instant());
        } catch (DateTimeException malformed) {
            throw new BadRequestException("at must be a date, such as 2026-11-15");
        }
    }

    private static UsageReport.Cursor parse(String next) {
        try {
            return UsageReport.Cursor.parse(next);
        } catch (RuntimeException malformed) {
            throw new BadRequestException("next must be as the page before gave it");
        }
    }

    /** A report that is too low would be billed as it stands, so none is given. */
    private static <T> T orUnavailable(Supplier<T> read) {
        try {
            return read.get();
        } catch (IllegalStateException | CompletionException failure) {
            throw new ResponseStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE, "Usage cannot be read: " + failure.getMessage());
        }
    }
}
