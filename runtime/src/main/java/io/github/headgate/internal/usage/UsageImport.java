package io.github.headgate.internal.usage;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.text.CaseFolding;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads a usage report's CSV into the stores, as it arrives. It blocks, and is safe to repeat. */
public final class UsageImport {

    private static final List<String> REQUIRED = List.of("quota", "key", "from", "to", "used");
    private static final List<String> OPTIONAL = List.of("limit", "per", "zone", "credited", "complete", "id");
    private static final int LONGEST_LINE = 64 * 1024;
    private static final int LONGEST_ID = 200;
    private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

    /** {@code changed} leaves out the counts that were high enough already, and the ids that had been added. */
    public record Result(long rows, long changed) {}

    private final QuotaStores stores;
    private final Map<String, QuotaOptions> quotas;
    private final long now;
    private final Map<OpenStore, List<Adjustment>> batch = new HashMap<>();
    private List<String> columns = List.of();

    /** The count whose splits are being read, with their sum so far. */
    private @Nullable UsageRow summed;

    private long rows;
    private long stored;
    private long changed;

    UsageImport(QuotaStores stores, Map<String, QuotaOptions> quotas, Instant now) {
        this.stores = stores;
        this.quotas = quotas;
        this.now = now.getEpochSecond();
    }

    /** Throws an {@link IllegalArgumentException} at a bad line, and another runtime exception if a store fails. */
    public Result read(InputStream csv) throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(csv, StandardCharsets.UTF_8.newDecoder()));
        long line = 1;
        try (CsvReader<CsvRecord> reader = CsvReader.builder()
                .fieldSeparator(separatorOf(text))
                .trimWhitespacesAroundQuotes(true)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(LONGEST_LINE)
                .ofCsvRecord(text)) {
            for (CsvRecord record : reader) {
                line = record.getStartingLineNumber();
                if (columns.isEmpty()) {
                    readHeader(record.getFields());
                } else if (!record.getFields().stream().allMatch(String::isBlank)) {
                    readRow(record.getFields());
                }
            }
            require(!columns.isEmpty(), "the body is empty");
        } catch (IllegalArgumentException | CsvParseException bad) {
            throw refusal(
                    line,
                    bad instanceof CsvParseException
                            ? "what follows is not CSV, or a quote is left open"
                            : bad.getMessage());
        } catch (CharacterCodingException | UncheckedIOException unreadable) {
            throw refusal(line, "what follows is not text in UTF-8, or was cut off");
        }
        endSum();
        flush();
        return new Result(rows, changed);
    }

    private IllegalArgumentException refusal(long line, @Nullable String cause) {
        return new IllegalArgumentException("Line " + line + ": " + cause + ". "
                + (stored == 0
                        ? "Nothing was imported."
                        : "The first " + stored + " rows were imported, and may be sent again."));
    }

    /** A spreadsheet may have saved it with semicolons or tabs. */
    private static char separatorOf(BufferedReader text) throws IOException {
        char[] start = new char[32];
        text.mark(start.length);
        int length = 0;
        for (int next = text.read(); next >= 0; next = length < start.length ? text.read() : -1) {
            start[length++] = (char) next;
        }
        text.reset();
        if (length > 0 && start[0] == '\uFEFF') {
            text.skip(1);
        }
        return (char) new String(start, 0, length)
                .chars()
                .filter(c -> ",;\t".indexOf(c) >= 0)
                .findFirst()
                .orElse(',');
    }

    private void readHeader(List<String> names) {
        columns = names.stream()
                .map(String::strip)
                .map(name -> name.contains(":") ? name : name.toLowerCase(Locale.ROOT))
                .toList();
        require(
                columns.containsAll(REQUIRED),
                "the first line must name the columns, and among them " + String.join(", ", REQUIRED));
        Set<String> known = new HashSet<>(REQUIRED);
        known.addAll(OPTIONAL);
        quotas.values().forEach(quota -> known.addAll(quota.reportBy().names()));
        for (String name : columns) {
            require(known.remove(name), "the column '" + KeyHasher.printable(name) + "' is unknown, or comes twice");
        }
    }

    private void readRow(List<String> fields) {
        require(
                fields.size() == columns.size(),
                "it has " + fields.size() + " fields, and the first line " + columns.size());
        Map<String, String> cells = new HashMap<>();
        IntStream.range(0, fields.size())
                .forEach(i ->
                        cells.put(columns.get(i), UsageCsv.nameIn(fields.get(i).strip())));
        String id = cells.getOrDefault("id", "");
        require(
                id.length() <= LONGEST_ID && !id.matches(".*\\p{Cntrl}.*"),
                "id must be plain text of at most " + LONGEST_ID + " characters");
        UsageRow row = rowOf(cells, !id.isEmpty());
        if (cells.getOrDefault("complete", "").equalsIgnoreCase("false")) {
            storeOf(row).sessions().onLoss(row.period().start(), row.period().start());
        }
        cells.keySet().removeAll(REQUIRED);
        cells.keySet().removeAll(OPTIONAL);
        if (!row.key().shown().equals(UsageReport.LOST)) {
            add(row, cells, id);
        }
        if (++rows % UsageScan.BATCH == 0) {
            flush();
        }
    }

    /** A split is kept only if the row has all of its quota's {@code report-by}. Its count is kept in any case. */
    private void add(UsageRow row, Map<String, String> by, String id) {
        QuotaOptions options = quotas.get(row.quota().shown());
        String values = new TreeMap<>(by).values().toString();
        by.keySet().retainAll(options == null ? List.of() : options.reportBy().names());
        if (options != null
                && by.size() == options.reportBy().names().size()
                && !by.values().stream().allMatch(String::isEmpty)) {
            by.computeIfPresent(Selector.MODEL.label(), (name, model) -> inStoredCase(List.of(Selector.MODEL), model));
            QuotaKey key = Split.ofShown(options.reportBy(), by).under(row.key());
            queue(
                    row,
                    new UsageRow(row.quota().splits(), key, row.period(), row.used(), row.limit(), 0, Credit.NONE),
                    id);
        }
        if (!id.isEmpty()) {
            queue(row, row, by.isEmpty() ? id : id + Sha256.hex(values));
        } else if (columns.stream().allMatch(name -> REQUIRED.contains(name) || OPTIONAL.contains(name))) {
            queue(row, row, "");
        } else if (summed != null && UsageHistory.Position.of(summed).equals(UsageHistory.Position.of(row))) {
            summed = Adjustment.increment(row, "").applyTo(summed);
        } else {
            endSum();
            summed = row;
        }
    }

    private void endSum() {
        if (summed != null) {
            queue(summed, summed, "");
        }
    }

    private void queue(UsageRow count, UsageRow row, String id) {
        batch.computeIfAbsent(storeOf(count), first -> new ArrayList<>())
                .add(id.isEmpty() ? Adjustment.atLeast(row) : Adjustment.increment(row, id));
    }

    private OpenStore storeOf(UsageRow count) {
        OpenStore store = stores.storeOf(count.quota().name());
        require(store != null, "this gateway has no quota, and so keeps no usage");
        return Objects.requireNonNull(store);
    }

    private void flush() {
        batch.forEach((store, adjustments) ->
                changed += Collections.frequency(store.usage().adjust(adjustments), true));
        batch.clear();
        stored = rows;
    }

    private UsageRow rowOf(Map<String, String> cells, boolean increment) {
        String name = cell(cells, "quota", "a quota's name", text -> text.matches("[\\w-]{1,64}") ? text : null, null);
        QuotaOptions options = quotas.get(name);
        require(
                options != null || quotas.keySet().stream().noneMatch(name::equalsIgnoreCase),
                "the quota is spelled in another letter case here");
        CalendarUnit per = cell(
                cells,
                "per",
                "hour, day, week, month, year or lifetime",
                CalendarUnit::ofLabel,
                options == null ? null : options.per());
        ZoneId zone = cell(
                cells,
                "zone",
                "a time zone",
                ValueParsers::zoneOf,
                options == null ? ZoneId.of("UTC") : options.zone());
        Period period = per == CalendarUnit.LIFETIME
                ? new QuotaCalendar(per, zone, QuotaCalendar.NEW_YEAR).periodAt(now)
                : new Period(timeIn(cells, "from", zone), timeIn(cells, "to", zone), zone);
        String key =
                cell(cells, "key", "a key as the report shows it", text -> text.length() <= 4096 ? text : null, null);
        require(period.start() <= now + CalendarUnit.DAY.longestSeconds(), "its period has not begun");
        require(
                key.equals(UsageReport.LOST)
                        || (period.start() < period.end() && period.end() - period.start() <= 2 * per.longestSeconds()),
                "from and to must be the start of one " + per.label() + " and of the next");
        QuotaId quota = new QuotaId(options == null ? name : QuotaId.of(options).name(), per);
        require(
                options != null || !cells.getOrDefault("used", "").contains("."),
                "it is money, and this gateway has no quota of that name to tell the currency");
        Unit unit = quota.unit();
        List<Selector> selectors = options == null ? List.of() : options.selectors();
        return new UsageRow(
                quota,
                QuotaKey.ofShown(selectors, inStoredCase(selectors, key)),
                period,
                numberIn(cells, unit, "used", increment, null),
                numberIn(cells, unit, "limit", false, options == null ? 0 : options.limit()),
                0,
                new Credit(numberIn(cells, unit, "credited", true, 0L), 0));
    }

    /** Requests are counted in lower case by a model and under {@code ignore-case}, so another case would be another count. */
    private static String inStoredCase(List<Selector> selectors, String key) {
        String[] parts = key.split("\\|", -1);
        for (int i = 0; i < Math.min(parts.length, selectors.size()); i++) {
            Selector selector = selectors.get(i);
            if (selector.ignoreCase() || selector.equals(Selector.MODEL) || selector.equals(Selector.IP)) {
                parts[i] = ESCAPE.matcher(CaseFolding.fold(parts[i]))
                        .replaceAll(code -> code.group().toUpperCase(Locale.ROOT));
            }
        }
        return String.join("|", parts);
    }

    private static long timeIn(Map<String, String> cells, String column, ZoneId zone) {
        return cell(
                cells,
                column,
                "a time such as 2026-11-01T00:00:00Z",
                text -> {
                    long time = text.contains(":")
                            ? ValueParsers.instantOf(text).getEpochSecond()
                            : LocalDate.parse(text).atStartOfDay(zone).toEpochSecond();
                    return time >= 0 && time < CalendarUnit.LIFETIME.longestSeconds() ? Long.valueOf(time) : null;
                },
                null);
    }

    private static long numberIn(
            Map<String, String> cells, Unit unit, String column, boolean signed, @Nullable Long otherwise) {
        return cell(
                cells,
                column,
                unit.form() + (signed ? "" : " from 0 up") + ", with no separator of thousands",
                text -> {
                    // In much of Europe, 1.000 is a thousand.
                    Assert.isTrue(unit == Unit.MONEY || !text.matches(".*\\.\\d{3}"), "ambiguous");
                    long number = unit.exactly(ValueParsers.number(text));
                    return number <= Usage.MOST && number >= (signed ? -Usage.MOST : 0) ? Long.valueOf(number) : null;
                },
                otherwise);
    }

    private static <T> T cell(
            Map<String, String> cells,
            String column,
            String must,
            Function<String, @Nullable T> parser,
            @Nullable T otherwise) {
        String text = cells.getOrDefault(column, "");
        T value = text.isEmpty() ? otherwise : ValueParsers.attempt(text, parser);
        require(value != null, column + " must be " + must);
        return Objects.requireNonNull(value);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
