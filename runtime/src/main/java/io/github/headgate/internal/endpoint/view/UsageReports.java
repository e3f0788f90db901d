package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.internal.usage.UsageCsv;
import io.github.headgate.internal.usage.UsageImport;
import io.github.headgate.internal.usage.UsageQuery;
import io.github.headgate.internal.usage.UsageReport;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Answers {@code reports/usage} and {@code usage/import}. It blocks. */
public record UsageReports(Generations generations, Clock clock) {

    public static final List<String> FIELDS = List.of("at", "from", "to", "quota", "key", "by", "format", "next");

    /** One page. {@code next} is the parameter that gives the following page, and null on the last. */
    public record JsonPage(
            List<Map<String, Object>> usage, @Nullable String next) {}

    public JsonPage json(Function<String, @Nullable String> parameter) {
        UsageReport.Cursor start = startOf(parameter);
        UsageReport.Page page = pageAt(reportFor(start.query()), start);
        return new JsonPage(
                page.usage().stream().map(UsageReports::withCredits).toList(),
                page.next() == null ? null : page.next().text());
    }

    private static Map<String, Object> withCredits(UsageReport.Row row) {
        Map<String, Object> fields = row.columns();
        if (!row.credits().isEmpty()) {
            fields.put("credits", row.credits());
        }
        return fields;
    }

    public UsageCsv csv(Function<String, @Nullable String> parameter) {
        UsageReport.Cursor start = startOf(parameter);
        UsageReport report = reportFor(start.query());
        return new UsageCsv(report, start.query().by(), pageAt(report, start));
    }

    /** A mistyped name would give an empty report, which looks like a quiet month. */
    UsageReport reportFor(UsageQuery query) {
        UsageReport report = orUnavailable(stores()::report);
        Set<String> names =
                new TreeSet<>(generations.current().settings().quotas().keySet());
        if (!query.quota().isEmpty() && !names.contains(query.quota())) {
            Stream.of(Store.values())
                    .flatMap(store -> stores().quotasIn(store).stream())
                    .forEach(stored -> names.add(stored.shown()));
            if (!names.contains(query.quota())) {
                throw new BadRequestException(
                        "No quota has this name, or has had it. " + SpellingSuggestions.suggest(query.quota(), names));
            }
        }
        return report;
    }

    static UsageReport.Page pageAt(UsageReport report, UsageReport.Cursor start) {
        return orUnavailable(() -> report.pageAt(start));
    }

    public UsageImport.Result importCsv(InputStream csv) throws IOException {
        try {
            return stores().newImport().read(csv);
        } catch (IllegalArgumentException bad) {
            throw new BadRequestException(String.valueOf(bad.getMessage()));
        } catch (IllegalStateException | CompletionException failure) {
            throw new ResponseStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "Usage cannot be saved, so send the import again later: " + failure.getMessage());
        }
    }

    private QuotaStores stores() {
        return generations.planServices().stores();
    }

    private UsageReport.Cursor startOf(Function<String, @Nullable String> parameter) {
        String next = parameter.apply("next");
        return next == null ? UsageReport.Cursor.first(queryOf(parameter)) : parse(next);
    }

    UsageQuery queryOf(Function<String, @Nullable String> parameter) {
        try {
            return UsageQuery.of(
                    parameter, generations.current().settings().quotas().values(), clock.instant());
        } catch (IllegalArgumentException bad) {
            throw new BadRequestException(String.valueOf(bad.getMessage()));
        }
    }

    private static UsageReport.Cursor parse(String next) {
        try {
            UsageReport.Cursor cursor = UsageReport.Cursor.parse(next);
            cursor.query().checkTimes();
            return cursor;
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
