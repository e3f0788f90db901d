package io.github.headgate.cli.internal.format;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;

/** Reads the times of a log. It never guesses: {@code 01/02/2026} could be either of two days, so it is unreadable. */
final class Timestamps {

    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** A number outside these years is not a time, but perhaps a duration or a spreadsheet's count of days. */
    private static final long EARLIEST = Instant.parse("1980-01-01T00:00:00Z").getEpochSecond();

    private static final long LATEST = Instant.parse("2200-01-01T00:00:00Z").getEpochSecond();

    private static final int MOST_CACHED = 10_000;
    private static final int LONGEST = 80;

    private static final Pattern NUMBER = Pattern.compile("\\d+(?:\\.\\d+)?(?:[eE]\\+?\\d{1,2})?");

    private static final String ZONE = "[ ][XXX][XX][X]['UTC']['GMT']['['VV']']";

    private static final List<DateTimeFormatter> USUAL = List.of(
            formatOf("d/MMM/uuuu:HH:mm:ss" + ZONE),
            formatOf("uuuu-MM-dd['T'][ ]HH:mm:ss" + ZONE),
            formatOf("uuuu/MM/dd HH:mm:ss" + ZONE),
            formatOf("d[ ][-][/][MMMM][MMM][ ][-][/]uuuu[,] HH:mm:ss" + ZONE),
            formatOf("[MMMM][MMM] d[,] uuuu[,][ '@'] HH:mm:ss" + ZONE),
            // ZonedDateTime prints no seconds if they are zero.
            DateTimeFormatter.ISO_ZONED_DATE_TIME,
            DateTimeFormatter.RFC_1123_DATE_TIME);

    private final LogOptions options;

    /** Many lines share each second, and parsing it is the slowest part of reading one. */
    private final Map<String, Long> cache = new HashMap<>();

    private boolean zoneAssumed;

    Timestamps(LogOptions options) {
        this.options = options;
    }

    /** Strict, so that the 31st of February is not taken for another day. */
    static DateTimeFormatter formatOf(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Whether any time so far has named no zone. */
    boolean isZoneAssumed() {
        return zoneAssumed;
    }

    /** In nanoseconds since 1970. Either part may be empty, or hold the whole. */
    long parse(String date, String time) throws UnreadableLineException {
        boolean timeOfDay = time.indexOf(':') == 1 || time.indexOf(':') == 2;
        String text = time.isEmpty() ? date : timeOfDay && !date.isEmpty() ? date + " " + time : time;

        try {
            if (text.length() <= LONGEST) {
                return parse(text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text);
            }
        } catch (DateTimeException | ArithmeticException notATime) {
            // Reported below.
        }
        throw new UnreadableLineException(
                options.timeFormat() != null
                        ? "its time does not fit --time-format"
                        : "its time is in no form that reads only one way; describe it with --time-format");
    }

    private long parse(String text) {
        if (options.timeFormat() != null) {
            return remember(text, List.of(options.timeFormat()));
        } else if (text.indexOf(':') < 0 && NUMBER.matcher(text).matches()) {
            return sinceEpoch(new BigDecimal(text));
        }
        // The fraction of a second is taken out, so that the rest can be found in the cache.
        int point = Math.max(text.indexOf('.'), text.lastIndexOf(','));
        if (point < 3 || text.charAt(point - 3) != ':') {
            return remember(text, USUAL);
        }
        int end = point + 1;
        long nanos = 0;
        for (long unit = NANOS_PER_SECOND / 10;
                end < text.length() && CharUtils.isAsciiNumeric(text.charAt(end));
                unit /= 10) {
            nanos += unit * (text.charAt(end++) - '0');
        }
        return remember(text.substring(0, point) + text.substring(end), USUAL) + nanos;
    }

    /** Its size tells whether a number counts seconds, or their thousandths, millionths or billionths. */
    private static long sinceEpoch(BigDecimal number) {
        BigDecimal seconds = number;
        for (int unit = 0; unit < 3 && seconds.precision() - seconds.scale() > 10; unit++) {
            seconds = seconds.scaleByPowerOfTen(-3);
        }
        if (seconds.scale() < 0) {
            throw new DateTimeException("Rounded to less than seconds, as a spreadsheet does");
        }
        long nanos = seconds.scaleByPowerOfTen(9).setScale(0, RoundingMode.DOWN).longValueExact();
        checkRange(nanos / NANOS_PER_SECOND);
        return nanos;
    }

    private long remember(String text, List<DateTimeFormatter> formats) {
        Long nanos = cache.get(text);
        if (nanos == null) {
            Instant instant = instantOf(text, formats);
            checkRange(instant.getEpochSecond());
            nanos = instant.getEpochSecond() * NANOS_PER_SECOND + instant.getNano();
            if (cache.size() >= MOST_CACHED) {
                cache.clear();
            }
            cache.put(text, nanos);
        }
        return nanos;
    }

    private Instant instantOf(String text, List<DateTimeFormatter> formats) {
        for (DateTimeFormatter format : formats) {
            ParsePosition position = new ParsePosition(0);
            if (format.parseUnresolved(text, position) != null && position.getIndex() == text.length()) {
                TemporalAccessor parsed = format.parse(text);
                if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
                    return Instant.from(parsed);
                }
                Instant local =
                        LocalDateTime.from(parsed).atZone(options.zone()).toInstant();
                zoneAssumed = true;
                return local;
            }
        }
        throw new DateTimeException("No format fits");
    }

    private static void checkRange(long epochSecond) {
        if (epochSecond < EARLIEST || epochSecond >= LATEST) {
            throw new DateTimeException("Out of range");
        }
    }
}
