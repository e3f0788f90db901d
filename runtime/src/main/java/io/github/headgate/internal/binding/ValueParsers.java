package io.github.headgate.internal.binding;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.policy.Window;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** Reads booleans, numbers, durations and enums. Each gives the default when the value is absent, or after noting a mistake. */
public final class ValueParsers {

    /** Ample for any legal value, and short enough that BigDecimal parses it at once. */
    private static final int LONGEST_NUMBER = 40;

    private static final Map<String, String> ZONES = ZoneId.getAvailableZoneIds().stream()
            .collect(Collectors.toMap(id -> id.toLowerCase(Locale.ROOT), id -> id));

    /** A number, then a unit as Spring writes it or as people do. */
    private static final Pattern SPELLED_DURATION = Pattern.compile(
            "(?i)(\\+?\\d+)\\s*(?:(ms)|(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?)");

    private ValueParsers() {}

    /** Such as {@code 10m} or {@code 10 minutes}. Null for a bare number and for {@code 10M}, which could each mean two things. */
    public static @Nullable Duration spelledDuration(String text) {
        Matcher parts = SPELLED_DURATION.matcher(text);
        if (text.endsWith("M") || text.length() > LONGEST_NUMBER || !parts.matches()) {
            return null;
        }
        String unit = IntStream.rangeClosed(2, parts.groupCount())
                .mapToObj(parts::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        return attempt(parts.group(1) + unit, DurationStyle.SIMPLE::parse);
    }

    public static boolean flag(ConfigNode node, boolean otherwise) {
        return Objects.requireNonNullElse(flag(node), otherwise);
    }

    public static @Nullable Boolean flag(ConfigNode node) {
        return parse(node, "Write true or false.", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> Boolean.TRUE;
            case "false", "no", "off", "0" -> Boolean.FALSE;
            default -> null;
        });
    }

    /** Whether an optional block is on. It is once it has any property, unless {@code enabled} says otherwise. */
    public static boolean isEnabled(ConfigNode node, ConfigNode.Block block) {
        if (!node.entries().isEmpty() && !node.hasValue()) {
            node.reject("This block is empty. Write enabled: true to run it with the defaults, or remove it.");
        }
        return flag(block.get("enabled"), !node.entries().isEmpty());
    }

    public static long wholeNumber(ConfigNode node, long min, long max, long otherwise) {
        return wholeNumber(node, min, max, otherwise, "");
    }

    private static long wholeNumber(ConfigNode node, long min, long max, long otherwise, String hint) {
        Long value = parse(
                node, "Write a whole number from " + min + " to " + max + ", with no separators." + hint, text -> {
                    // 1.000 could be one or a thousand, so a point is taken only in 1.0 and in 1.5e3.
                    long number =
                            text.matches(".*\\.\\d{3}") ? min - 1 : number(text).longValueExact();
                    return number >= min && number <= max ? number : null;
                });
        return Objects.requireNonNullElse(value, otherwise);
    }

    /** A limit or a cost, from {@code min} up to the largest limit. Money comes as hundred-millionths. */
    public static long amount(ConfigNode node, Unit unit, long min, long otherwise) {
        if (unit == Unit.COUNT) {
            return wholeNumber(node, min, QuotaOptions.MAX_LIMIT, otherwise, " Decimals need charge.money.");
        }
        Long value = parse(
                node,
                "Write an amount from " + unit.shown(min)
                        + " to ten million, such as 500.00, with at most 8 decimals, no separators and no currency.",
                text -> {
                    long amount = text.matches("[1-9]\\d*\\.000") ? min - 1 : unit.exactly(number(text));
                    return amount >= min && amount <= QuotaOptions.MAX_LIMIT ? amount : null;
                });
        return Objects.requireNonNullElse(value, otherwise);
    }

    public static double decimal(ConfigNode node, DoublePredicate valid, String rule, double otherwise) {
        Double value = parse(node, "Write a number " + rule + ".", text -> {
            double number = number(text).doubleValue();
            return Double.isFinite(number) && valid.test(number) ? number : null;
        });
        return Objects.requireNonNullElse(value, otherwise);
    }

    public static double fraction(ConfigNode node, double otherwise) {
        return decimal(node, share -> share >= 0 && share <= 1, "from 0 to 1, such as 0.05 for 5%", otherwise);
    }

    /** Throws a {@link NumberFormatException} if it is none, or absurdly long. */
    public static BigDecimal number(String text) {
        if (text.length() > LONGEST_NUMBER || text.matches(".*[eE][+-]?\\d{4,}")) {
            throw new NumberFormatException("too long");
        }
        return new BigDecimal(text.replace("_", ""));
    }

    public static Duration duration(ConfigNode node, Duration otherwise) {
        return Objects.requireNonNullElse(duration(node, node.text()), otherwise);
    }

    /** Reads a time that is the node's value or a part of it. Null if the text is, or after a mistake. */
    public static @Nullable Duration duration(ConfigNode node, @Nullable String text) {
        return duration(node, text, Duration.ofNanos(1), Window.MAX_PERIOD, "above zero and at most 732d, such as 30s");
    }

    /** A duration that may be zero; null if absent, or after a mistake. */
    public static @Nullable Duration waitTime(ConfigNode node, Duration longest) {
        return duration(
                node, node.text(), Duration.ZERO, longest, "from 0s to " + longest.toMinutes() + "m, such as 500ms");
    }

    private static @Nullable Duration duration(
            ConfigNode node, @Nullable String text, Duration least, Duration most, String range) {
        if (text == null) {
            return null;
        }
        // The advice below quotes the text, so an overlong one is dropped first.
        String compact = text.length() > LONGEST_NUMBER ? "" : text.replaceFirst("(?<=\\d)\\s+(?=\\p{Alpha})", "");
        String fix = "Write a whole number and a unit (ms, s, m, h or d), " + range + ".";
        if (compact.matches("\\+?0*[1-9]\\d*")) {
            fix = "Add a unit, as in " + compact + "s: Spring would read this as milliseconds.";
        } else if (compact.matches("\\+?\\d+M")) {
            fix = "M could be minutes or months. Write " + compact.toLowerCase(Locale.ROOT)
                    + " for minutes, or days, such as 30d.";
        } else if (compact.matches("(?i)\\d{1,4}(w|wks?|weeks?)")) {
            fix = "There is no unit for weeks. Write " + 7 * Integer.parseInt(compact.replaceAll("\\D", "")) + "d.";
        } else if (compact.matches("(?i)\\d+(mo|mon|months?|y|yrs?|years?)")) {
            fix =
                    "Months and years differ in length. Write days, such as 30d, or use quotas, which follow the calendar.";
        } else {
            Duration spelled = spelledDuration(compact);
            Duration time = spelled != null ? spelled : attempt(compact, DurationStyle::detectAndParse);
            if (time != null && time.compareTo(least) >= 0 && time.compareTo(most) <= 0) {
                return time;
            }
        }
        node.reject(fix);
        return null;
    }

    public static @Nullable ZoneId zone(ConfigNode node) {
        return parse(
                node,
                "Write a time zone such as Europe/Berlin or UTC, or an offset in quotes such as \"+02:00\".",
                ValueParsers::zoneOf);
    }

    /** In any letter case. It throws a {@link DateTimeException} for an unknown zone. */
    public static ZoneId zoneOf(String text) {
        return ZoneId.of(ZONES.getOrDefault(text.toLowerCase(Locale.ROOT), text.toUpperCase(Locale.ROOT)));
    }

    public static @Nullable LocalDate date(ConfigNode node) {
        return parse(
                node,
                "Write a date as year-month-day, such as 2026-01-31.",
                text -> text.matches("\\d{4}-.*") ? LocalDate.parse(text) : null);
    }

    /** A date alone stands for its start in UTC. */
    public static Instant instantOf(String text) {
        String time = text.strip().toUpperCase(Locale.ROOT).replace(' ', 'T');
        return OffsetDateTime.parse(time.contains("T") ? time : time + "T00:00Z")
                .toInstant();
    }

    public static <E extends Enum<E>> E choice(ConfigNode node, E otherwise) {
        return Objects.requireNonNullElse(choice(node, otherwise.getDeclaringClass()), otherwise);
    }

    public static <E extends Enum<E>> @Nullable E choice(ConfigNode node, Class<E> type) {
        String text = node.text();
        if (text == null) {
            return null;
        }
        List<String> labels = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
            if (RelaxedNames.relaxed(constant.name()).equals(RelaxedNames.relaxed(text))) {
                return constant;
            }
            labels.add(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
        }
        node.reject("Use one of: " + String.join(", ", labels) + ".");
        return null;
    }

    /** Reads each item of a list, and leaves out those with a mistake. An empty item is a mistake. */
    public static <T> List<T> each(ConfigNode list, Function<ConfigNode, @Nullable T> read) {
        List<T> values = new ArrayList<>();
        for (ConfigNode item : list.values()) {
            int before = item.mistakeCount();
            T value = read.apply(item);
            if (value != null) {
                values.add(value);
            } else if (item.mistakeCount() == before) {
                item.reject("This item is empty. Give it a value, or remove it.");
            }
        }
        return values;
    }

    /** Reports {@code fix} if the parser returns null or throws. */
    public static <T> @Nullable T parse(ConfigNode node, String fix, Function<String, @Nullable T> parser) {
        String text = node.text();
        T value = text == null ? null : attempt(text, parser);
        if (text != null && value == null) {
            node.reject(fix);
        }
        return value;
    }

    /** Null if the parser throws for a malformed text. */
    public static <T> @Nullable T attempt(String text, Function<String, @Nullable T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException malformed) {
            return null;
        }
    }
}
