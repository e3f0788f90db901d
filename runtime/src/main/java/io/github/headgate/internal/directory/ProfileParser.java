package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.spi.ConsumerProfile;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Turns a directory's JSON into a profile. Unknown fields are ignored, and a null counts as left out. */
final class ProfileParser {

    /** So that 0.30000000000000004 is 0.3. */
    private static final MathContext DIGITS_OF_A_DOUBLE = new MathContext(15);

    private ProfileParser() {}

    /** @throws MalformedAnswerException naming the field */
    static ConsumerProfile parse(Map<?, ?> json, Map<String, QuotaOptions> quotas) {
        String name = field(json, "name", "text", ProfileParser::text);
        if (name == null) {
            throw new MalformedAnswerException("it has no name");
        }
        try {
            return new ConsumerProfile(
                    name,
                    Objects.requireNonNullElse(
                            field(json, "policies", "a list of names", ProfileParser::names), List.of()),
                    field(
                            json,
                            "zone",
                            "a time zone such as Europe/Berlin",
                            value -> ValueParsers.zoneOf(text(value).strip())),
                    field(
                            json,
                            "anchor",
                            "a date such as 2026-01-31",
                            value -> LocalDate.parse(text(value).strip())),
                    Objects.requireNonNullElse(
                            field(
                                    json,
                                    "limits",
                                    "an object of whole numbers, or for money of amounts with at most 8 decimals",
                                    value -> limits(value, quotas)),
                            Map.of()),
                    Objects.requireNonNullElse(
                            field(json, "scale", "a number", value -> Double.valueOf(text(value))), 1.0),
                    field(json, "group", "text", ProfileParser::text),
                    field(
                            json,
                            "expires",
                            "a time such as 2027-03-01T00:00:00Z",
                            value -> ValueParsers.instantOf(text(value))));
        } catch (IllegalArgumentException outOfRange) {
            throw new MalformedAnswerException(String.valueOf(outOfRange.getMessage()));
        }
    }

    private static <T> @Nullable T field(Map<?, ?> json, String name, String expected, Function<Object, T> parser) {
        Object value = json.get(name);
        try {
            return value == null ? null : parser.apply(value);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | ClassCastException wrong) {
            throw new MalformedAnswerException(name + " must be " + expected + ", but is "
                    + MalformedAnswerException.quoted(String.valueOf(value)));
        }
    }

    /** A database's id is a good name, and its large numbers often come as text. */
    private static String text(@Nullable Object value) {
        Assert.isTrue(value instanceof String || value instanceof Number, "not text");
        return String.valueOf(value);
    }

    private static List<String> names(Object value) {
        return value instanceof List<?> list
                ? list.stream().map(ProfileParser::text).toList()
                : List.of(StringUtils.tokenizeToStringArray(text(value), ","));
    }

    /** A directory may tell of a budget in money before the gateway has it. */
    private static Map<String, Long> limits(Object value, Map<String, QuotaOptions> quotas) {
        Map<String, Long> limits = new HashMap<>();
        ((Map<?, ?>) value).forEach((name, limit) -> {
            QuotaOptions quota = quotas.get(text(name));
            BigDecimal amount =
                    limit == null ? null : new BigDecimal(text(limit).strip(), DIGITS_OF_A_DOUBLE);
            if (amount != null && (quota != null || amount.scale() <= 0)) {
                limits.put(text(name), (quota == null ? Unit.COUNT : quota.unit()).exactly(amount));
            }
        });
        return limits;
    }
}
