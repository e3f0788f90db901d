package io.github.headgate.config;

import io.github.headgate.core.policy.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** Reads numbers, times and words. Each gives the default when the value is absent, or after noting a mistake. */
final class Values {

    private static final int LONGEST_NUMBER = 40;

    private Values() {}

    static boolean flag(Node node, boolean otherwise) {
        return Objects.requireNonNullElse(flag(node), otherwise);
    }

    static @Nullable Boolean flag(Node node) {
        return parse(node, "Write true or false.", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> Boolean.TRUE;
            case "false", "no", "off", "0" -> Boolean.FALSE;
            default -> null;
        });
    }

    static long whole(Node node, long min, long max, long otherwise) {
        Long value = parse(node, "Write a whole number from " + min + " to " + max + ", with no separators.", text -> {
            // 1.000 could be one or a thousand, so a point is taken only in 1.0 and in 1.5e3.
            long number = text.matches(".*\\.\\d{3}") ? min - 1 : number(text).longValueExact();
            return number >= min && number <= max ? number : null;
        });
        return Objects.requireNonNullElse(value, otherwise);
    }

    static double decimal(Node node, DoublePredicate valid, String rule, double otherwise) {
        Double value = parse(node, "Write a number " + rule + ".", text -> {
            double number = number(text).doubleValue();
            return Double.isFinite(number) && valid.test(number) ? number : null;
        });
        return Objects.requireNonNullElse(value, otherwise);
    }

    static double share(Node node, double otherwise) {
        return decimal(node, share -> share >= 0 && share <= 1, "from 0 to 1, such as 0.05 for 5%", otherwise);
    }

    private static BigDecimal number(String text) {
        if (text.length() > LONGEST_NUMBER || text.matches(".*[eE][+-]?\\d{4,}")) {
            throw new NumberFormatException("too long");
        }
        return new BigDecimal(text.replace("_", ""));
    }

    static Duration time(Node node, Duration otherwise) {
        String text = node.text();
        if (text == null) {
            return otherwise;
        }
        // What is too long to be a time is also too long to repeat in a fix.
        String compact = text.length() > LONGEST_NUMBER ? "" : text.replaceFirst("(?<=\\d)\\s+(?=\\p{Alpha})", "");
        String fix = "Write a whole number and a unit (ms, s, m, h or d), above zero and at most 732d, such as 30s.";
        if (compact.matches("\\+?0*[1-9]\\d*")) {
            fix = "Add a unit, as in " + compact + "s: Spring would read this as milliseconds.";
        } else if (compact.matches("\\+?\\d+M")) {
            fix = "M could be minutes or months. Write " + compact.toLowerCase(Locale.ROOT)
                    + " for minutes, or days, such as 30d.";
        } else if (compact.matches("\\d{1,4}[wW]")) {
            fix = "There is no unit for weeks. Write "
                    + 7 * Integer.parseInt(compact.substring(0, compact.length() - 1)) + "d.";
        } else {
            Duration time = attempt(compact, DurationStyle::detectAndParse);
            if (time != null && time.compareTo(Duration.ZERO) > 0 && time.compareTo(Window.MAX_PERIOD) <= 0) {
                return time;
            }
        }
        node.refuse(fix);
        return otherwise;
    }

    static <E extends Enum<E>> E choice(Node node, E otherwise) {
        return Objects.requireNonNullElse(choice(node, otherwise.getDeclaringClass()), otherwise);
    }

    static <E extends Enum<E>> @Nullable E choice(Node node, Class<E> type) {
        String text = node.text();
        if (text == null) {
            return null;
        }
        List<String> labels = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
            if (Names.relaxed(constant.name()).equals(Names.relaxed(text))) {
                return constant;
            }
            labels.add(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
        }
        node.refuse("Use one of: " + String.join(", ", labels) + ".");
        return null;
    }

    /** Each item that the reader takes. An item with nothing in it is a mistake. */
    static <T> List<T> each(Node list, Function<Node, @Nullable T> read) {
        List<T> values = new ArrayList<>();
        for (Node item : list.values()) {
            int before = item.reading.mistakes().size();
            T value = read.apply(item);
            if (value != null) {
                values.add(value);
            } else if (item.reading.mistakes().size() == before) {
                item.refuse("This item is empty. Give it a value, or remove it.");
            }
        }
        return values;
    }

    /** A parser refuses by returning null or by throwing. */
    static <T> @Nullable T parse(Node node, String fix, Function<String, @Nullable T> parser) {
        String text = node.text();
        T value = text == null ? null : attempt(text, parser);
        if (text != null && value == null) {
            node.refuse(fix);
        }
        return value;
    }

    private static <T> @Nullable T attempt(String text, Function<String, @Nullable T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            return null;
        }
    }
}
