package io.github.headgate.cli.internal.io;

import io.github.headgate.core.internal.table.KeyHasher;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.format.annotation.DurationFormat.Unit;

/** Writes values for people to read. */
public final class Text {

    /** Terminals obey control characters, and the invisible ones can reorder a line or end a YAML comment. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Text() {}

    /** Text from a log, which stays on its line and is of a bounded length. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(KeyHasher.printable(text)).replaceAll("?");
    }

    /** In UTC, to the second. */
    public static String time(long epochNanos) {
        return TIME.format(Instant.EPOCH.plusNanos(epochNanos));
    }

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** To two significant digits, but never rounded up to 100%. */
    public static String percent(long part, long whole) {
        return BigDecimal.valueOf(100 * part)
                        .divide(
                                BigDecimal.valueOf(Math.max(1, whole)),
                                new MathContext(2, 2 * part > whole ? RoundingMode.DOWN : RoundingMode.HALF_UP))
                        .stripTrailingZeros()
                        .toPlainString()
                + "%";
    }

    /** As a configuration writes it, in the largest unit that divides it. */
    public static String duration(Duration duration) {
        return Stream.of(Unit.DAYS, Unit.HOURS, Unit.MINUTES, Unit.SECONDS, Unit.MILLIS, Unit.MICROS, Unit.NANOS)
                .filter(unit ->
                        duration.toNanos() % unit.asChronoUnit().getDuration().toNanos() == 0)
                .map(unit -> unit.print(duration))
                .findFirst()
                .orElseThrow();
    }
}
