package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.internal.binding.ValueParsers;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Which rows a report is to have. Each text is empty if it was left out.
 *
 * @param from a date, which stands for that day in each period's own zone, or a time
 * @param to the same. A date is included, and a time is not
 * @param withinDays whether a split by day is left out unless it lies between the two
 * @param now in epoch seconds. With neither {@code from} nor {@code to}, the report is of that day
 * @param key as reports show it
 */
public record UsageQuery(
        String from, String to, boolean withinDays, long now, String quota, String key, List<String> by) {

    /** Throws an {@link IllegalArgumentException} that says which parameter is wrong. */
    public static UsageQuery of(
            Function<String, @Nullable String> parameter, Collection<QuotaOptions> quotas, Instant now) {
        UnaryOperator<String> text =
                name -> Objects.requireNonNullElse(parameter.apply(name), "").strip();
        String at = text.apply("at");
        boolean range = !(text.apply("from") + text.apply("to")).isEmpty();
        Assert.isTrue(at.isEmpty() || !range, "Give either at, or from and to");
        Assert.isTrue(!at.contains(":"), "at must be a date, such as 2026-11-15");
        String quota = quotas.stream()
                .map(QuotaOptions::name)
                .filter(text.apply("quota")::equalsIgnoreCase)
                .findFirst()
                .orElse(text.apply("quota"));
        Assert.isTrue(quota.matches("[\\w-]{0,64}"), "quota must be the name of one quota");
        List<String> offered = quotas.stream()
                .filter(each -> quota.isEmpty() || each.name().equals(quota))
                .flatMap(each -> each.reportBy().names().stream())
                .distinct()
                .toList();
        List<String> by = Stream.of(StringUtils.tokenizeToStringArray(text.apply("by"), ","))
                .map(name -> offered.stream()
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                offered.isEmpty()
                                        ? "by needs a quota with report-by"
                                        : "by must be among " + String.join(", ", offered))))
                .distinct()
                .toList();
        UsageQuery query = new UsageQuery(
                range ? text.apply("from") : at,
                range ? text.apply("to") : at,
                range,
                now.getEpochSecond(),
                quota,
                text.apply("key"),
                by);
        query.checkTimes();
        return query;
    }

    /** Throws an {@link IllegalArgumentException} if they are malformed, or in the wrong order. */
    public void checkTimes() {
        try {
            Assert.isTrue(
                    start(ZoneOffset.UTC) < end(ZoneOffset.UTC),
                    "from must lie before to, which is today if it is left out");
        } catch (DateTimeException malformed) {
            throw new IllegalArgumentException(
                    withinDays
                            ? "from and to must each be a date such as 2026-11-15, or a time such as 2026-11-15T00:00:00Z"
                            : "at must be a date, such as 2026-11-15",
                    malformed);
        }
    }

    public UsageQuery narrowedTo(String oneQuota, String oneKey) {
        return new UsageQuery(from, to, withinDays, now, oneQuota, oneKey, by);
    }

    public long start(ZoneId zone) {
        return from.isEmpty() && !to.isEmpty() ? 0 : timeOf(from, zone, 0);
    }

    long end(ZoneId zone) {
        return timeOf(to, zone, 1);
    }

    private long timeOf(String text, ZoneId zone, int daysLater) {
        // A sign would allow a year of nine digits, and overflow.
        String plain = text.replaceFirst("^[+-]", "?");
        if (plain.contains(":")) {
            return ValueParsers.instantOf(plain).getEpochSecond();
        }
        LocalDate day =
                plain.isEmpty() ? LocalDate.ofInstant(Instant.ofEpochSecond(now), zone) : LocalDate.parse(plain);
        return day.plusDays(daysLater).atStartOfDay(zone).toEpochSecond();
    }
}
