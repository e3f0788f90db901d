package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.fleet.Words;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads the rows that a {@link UsageQuery} asks for, from each store in turn, a page at a time. It blocks. */
public final class UsageReport {

    /** The key of the rows of a report that has no others, although counts may have been lost. */
    public static final String LOST = "#lost";

    private static final int SPLITS_AT_A_TIME = 64;

    /** One credit, as it was given. */
    public record GivenCredit(String id, Number amount, String at, String by, String reason) {
        static GivenCredit parse(String id, String note, Unit unit) {
            List<String> words = Words.split(note);
            return new GivenCredit(
                    id,
                    unit.shown(unit.exactly(new BigDecimal(words.get(1)))),
                    words.get(0),
                    words.get(2),
                    words.get(3));
        }

        String note() {
            return Words.join(at, amount, by, reason);
        }
    }

    /**
     * One key's usage of one quota in one period.
     *
     * @param used of the whole count, or of one split
     * @param by that split's values. They are empty for what was counted with none
     * @param credited with a split, zero but in the row with no values, so that the column adds up
     */
    public record Row(
            UsageRow count,
            long used,
            Map<String, String> by,
            long credited,
            boolean complete,
            List<GivenCredit> credits) {

        /** In the report's order. {@code to} is the start of the next period. */
        public Map<String, Object> columns() {
            Map<String, Object> columns = new LinkedHashMap<>();
            Unit unit = count.quota().unit();
            columns.put("quota", count.quota().shown());
            columns.put("key", count.key().shown());
            columns.put("from", Instant.ofEpochSecond(count.period().start()).toString());
            columns.put("to", Objects.requireNonNullElse(count.period().shownEnd(), ""));
            columns.put("used", unit.shown(used));
            columns.put("limit", unit.shown(count.limit()));
            columns.putAll(by);
            columns.put("per", count.quota().per().label());
            columns.put("zone", count.period().zone().getId());
            columns.put("credited", unit.shown(credited));
            columns.put("complete", complete);
            return columns;
        }
    }

    /** {@code next} gives the following page, and is null on the last. */
    public record Page(List<Row> usage, @Nullable Cursor next) {}

    /**
     * A place in a report, which holds all that is needed to go on from there.
     *
     * @param shard counted through the shards of all stores
     */
    public record Cursor(UsageQuery query, int shard, UsageHistory.Position from) {

        public static Cursor first(UsageQuery query) {
            return new Cursor(query, 0, UsageHistory.Position.START);
        }

        /** Throws a runtime exception unless {@link #text} gave this. */
        public static Cursor parse(String text) {
            List<String> words = Words.split(new String(Base64.getUrlDecoder().decode(text), StandardCharsets.UTF_8));
            return new Cursor(
                    new UsageQuery(
                            words.get(0),
                            words.get(1),
                            Boolean.parseBoolean(words.get(2)),
                            Instant.ofEpochSecond(Long.parseLong(words.get(3))).getEpochSecond(),
                            words.get(4),
                            words.get(5),
                            List.of(StringUtils.commaDelimitedListToStringArray(words.get(6)))),
                    Short.parseShort(words.get(7)) & 0xffff,
                    new UsageHistory.Position(
                            words.get(8), words.get(9), Long.parseLong(words.get(10)), words.get(11)));
        }

        public String text() {
            String words = Words.join(
                    query.from(),
                    query.to(),
                    query.withinDays(),
                    query.now(),
                    query.quota(),
                    query.key(),
                    String.join(",", query.by()),
                    shard,
                    from.quota(),
                    from.per(),
                    from.end(),
                    from.key());
            return Base64.getUrlEncoder().withoutPadding().encodeToString(words.getBytes(StandardCharsets.UTF_8));
        }
    }

    private record Shard(Store store, UsageHistory history, int index) {}

    private final List<Shard> shards = new ArrayList<>();
    private final Map<String, QuotaOptions> quotas;
    private final List<Sessions.Gap> gaps;

    /** @param quotas those that are configured now, by name */
    UsageReport(Map<Store, UsageHistory> histories, Map<String, QuotaOptions> quotas, List<Sessions.Gap> gaps) {
        histories.forEach((store, history) ->
                IntStream.range(0, history.shards()).forEach(index -> shards.add(new Shard(store, history, index))));
        this.quotas = quotas;
        this.gaps = gaps;
    }

    /** Throws a runtime exception if a store fails. A key's splits all go on one page, which may make that longer. */
    public Page pageAt(Cursor start) {
        UsageQuery query = start.query();
        List<Row> rows = new ArrayList<>();
        for (int i = start.shard(); i < shards.size(); i++) {
            Shard shard = shards.get(i);
            if (!query.quota().isEmpty() && !mayHold(shard, query.quota(), query)) {
                continue;
            }
            UsageScan scan = new UsageScan(
                    shard.history(),
                    shard.index(),
                    quota -> wanted(shard, quota, query),
                    i == start.shard() ? start.from() : UsageHistory.Position.START);
            while (!scan.isDone()) {
                for (UsageRow row : scan.next()) {
                    if (!overlaps(row.period(), query)) {
                        continue;
                    }
                    if (rows.size() >= UsageScan.BATCH) {
                        return new Page(rows, new Cursor(query, i, UsageHistory.Position.of(row)));
                    }
                    rows.addAll(rowsOf(shard, row, query));
                }
            }
        }
        return new Page(rows.isEmpty() && start.equals(Cursor.first(query)) ? lostRow(query) : rows, null);
    }

    /** A quota whose store has changed is reported only from the new one, or what was imported would show twice. */
    private boolean mayHold(Shard shard, String quota, UsageQuery query) {
        QuotaOptions options = quotas.get(quota);
        return (options == null || options.store() == shard.store())
                && (query.key().isEmpty() || shard.history().shardOf(idOf(quota, query.key())) == shard.index());
    }

    private String idOf(String quota, String shownKey) {
        QuotaOptions options = quotas.get(quota);
        return QuotaKey.ofShown(options == null ? List.of() : options.selectors(), shownKey)
                .id();
    }

    /** After a change of zone or anchor, a period may be up to twice as long as usual. */
    private UsageScan.Wanted wanted(Shard shard, QuotaId quota, UsageQuery query) {
        if (quota.isOfSplits()
                || !(query.quota().isEmpty() || query.quota().equals(quota.shown()))
                || !mayHold(shard, quota.shown(), query)) {
            return UsageScan.Wanted.NOTHING;
        }
        long anyZone = 2 * CalendarUnit.DAY.longestSeconds();
        return new UsageScan.Wanted(
                query.start(ZoneOffset.UTC) - anyZone,
                query.end(ZoneOffset.UTC) + anyZone + 2 * quota.per().longestSeconds(),
                query.key().isEmpty() ? null : idOf(quota.shown(), query.key()));
    }

    private static boolean overlaps(Period period, UsageQuery query) {
        return period.start() < query.end(period.zone()) && query.start(period.zone()) < period.end();
    }

    private boolean isComplete(long start, long end) {
        return gaps.stream().noneMatch(gap -> gap.overlaps(start, end));
    }

    private List<Row> rowsOf(Shard shard, UsageRow count, UsageQuery query) {
        boolean complete = isComplete(count.period().start(), count.period().end());
        List<GivenCredit> credits = count.credit().equals(Credit.NONE)
                        && query.key().isEmpty()
                ? List.of()
                : shard.history().creditsOf(count).entrySet().stream()
                        .map(note -> GivenCredit.parse(
                                note.getKey(), note.getValue(), count.quota().unit()))
                        .sorted(Comparator.comparing(credit -> Instant.parse(credit.at())))
                        .toList();
        List<Row> rows = new ArrayList<>();
        Map<Map<String, String>, Long> splits = splitsOf(shard, count, query);
        if (!count.credit().equals(Credit.NONE) || !credits.isEmpty()) {
            splits.putIfAbsent(only(query.by(), Map.of()), 0L);
        }
        splits.forEach((by, used) -> rows.add(
                by.values().stream().allMatch(String::isEmpty)
                        ? new Row(count, used, by, count.credit().amount(), complete, credits)
                        : new Row(count, used, by, 0, complete, List.of())));
        return rows;
    }

    /** Added up by the names that are asked for. What the splits lack of the count is one more, with no values. */
    private static Map<Map<String, String>, Long> splitsOf(Shard shard, UsageRow count, UsageQuery query) {
        Map<Map<String, String>, Long> sums = new LinkedHashMap<>();
        long rest = count.used();
        boolean any = false;
        for (UsageRow split : query.by().isEmpty() ? List.<UsageRow>of() : storedSplitsOf(shard, count)) {
            Map<String, String> values = Split.valuesIn(split.key().shown());
            rest -= split.used();
            any = true;
            if (split.used() > 0 && isWithin(values.get(Split.DAY), count.period(), query)) {
                sums.merge(only(query.by(), values), split.used(), Long::sum);
            }
        }
        if (rest > 0 || !any) {
            sums.merge(only(query.by(), Map.of()), rest, Long::sum);
        }
        return sums;
    }

    private static boolean isWithin(@Nullable String day, Period period, UsageQuery query) {
        return day == null
                || !query.withinDays()
                || overlaps(
                        new QuotaCalendar(CalendarUnit.DAY, period.zone(), QuotaCalendar.NEW_YEAR)
                                .periodAt(LocalDate.parse(day)
                                        .atStartOfDay(period.zone())
                                        .toEpochSecond()),
                        query);
    }

    private static Map<String, String> only(List<String> names, Map<String, String> values) {
        Map<String, String> kept = new LinkedHashMap<>();
        names.forEach(name -> kept.put(name, values.getOrDefault(name, "")));
        return kept;
    }

    private static List<UsageRow> storedSplitsOf(Shard shard, UsageRow count) {
        QuotaId quota = count.quota().splits();
        String prefix = count.key().id() + Split.SEPARATOR;
        UsageHistory.Position from = new UsageHistory.Position(
                quota.name(), quota.per().label(), count.period().end(), prefix);
        List<UsageRow> splits = new ArrayList<>();
        for (int most = SPLITS_AT_A_TIME; ; most = UsageScan.BATCH) {
            List<UsageRow> own = shard.history().rowsFrom(shard.index(), from, most).stream()
                    .filter(row -> row.quota().equals(quota)
                            && row.period().end() == count.period().end()
                            && row.key().id().startsWith(prefix))
                    .toList();
            splits.addAll(own);
            if (own.size() < most) {
                return splits;
            }
            from = UsageHistory.Position.of(own.get(most - 1)).next();
        }
    }

    /** So that a store that has lost its counts does not look like a quiet month. */
    private List<Row> lostRow(UsageQuery query) {
        ZoneId utc = ZoneId.of("UTC");
        return quotas.values().stream()
                .filter(quota -> query.quota().isEmpty() || query.quota().equals(quota.name()))
                .map(quota -> new UsageRow(
                        QuotaId.of(quota),
                        new QuotaKey(LOST, null, false),
                        new Period(
                                new QuotaCalendar(quota.per(), utc, QuotaCalendar.NEW_YEAR)
                                        .periodAt(query.start(utc))
                                        .start(),
                                new QuotaCalendar(quota.per(), utc, QuotaCalendar.NEW_YEAR)
                                        .periodAt(query.end(utc) - 1)
                                        .end(),
                                utc),
                        0,
                        quota.limit(),
                        0,
                        Credit.NONE))
                .filter(row -> !isComplete(row.period().start(), row.period().end()))
                .map(row -> new Row(row, 0, only(query.by(), Map.of()), 0, false, List.of()))
                .toList();
    }
}
