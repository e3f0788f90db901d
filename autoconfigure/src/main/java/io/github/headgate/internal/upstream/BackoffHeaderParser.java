package io.github.headgate.internal.upstream;

import io.netty.handler.codec.DateFormatter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads how long an upstream asks to be left alone. A malformed value, or a time that has passed, is null. */
final class BackoffHeaderParser {

    private static final int LONGEST_FIELD = 4096;

    /** Netty's parser throws on anything longer. */
    private static final int LONGEST_DATE = 64;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,64}(\\.\\d{1,18})?");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");
    private static final Pattern ITEM = Pattern.compile("[^,]+");

    /** Drafts up to 11 say {@code r} and {@code t}, later ones {@code a} and {@code w}, and draft 7 spells them out. */
    private static final Pattern NONE_LEFT = Pattern.compile("(?:;\\s*[ra]|\\bremaining)=0+\\s*(?:[;,]|$)");

    private static final Pattern RESETS_IN = Pattern.compile("(?:;\\s*[tw]|\\breset)=(\\d+)\\s*(?:[;,]|$)");

    /** A reset from here on is a date in 2001 or later, not a delay: in seconds, or from a thousand times that in millis. */
    private static final long EPOCH_SECONDS = 1_000_000_000L;

    private static final Duration FOREVER = Duration.ofDays(36_500);

    private BackoffHeaderParser() {}

    static @Nullable Duration retryAfter(@Nullable String value, Instant now) {
        Duration wait = parseRetryAfter(value, now);
        return wait == null ? null : ahead(wait);
    }

    /** Whether the value is well formed, even if it asks for no wait. */
    static boolean isRetryAfter(@Nullable String value, Instant now) {
        return parseRetryAfter(value, now) != null;
    }

    private static @Nullable Duration parseRetryAfter(@Nullable String value, Instant now) {
        if (value == null || value.length() > LONGEST_FIELD) {
            return null;
        }
        String text = value.strip();
        if (DIGITS.matcher(text).matches()) {
            return seconds(new BigDecimal(text));
        }
        Date date = text.length() > LONGEST_DATE ? null : DateFormatter.parseHttpDate(text);
        return date == null ? null : Duration.between(now, date.toInstant());
    }

    /** @param headerLines all lines of one of the upstream's headers */
    static @Nullable Duration exhaustedQuota(Function<String, List<String>> headerLines, Instant now) {
        return Stream.of(
                        ietf(String.join(",", headerLines.apply("RateLimit"))),
                        pair(headerLines, "X-RateLimit-", now),
                        pair(headerLines, "RateLimit-", now))
                .flatMap(Optional::stream)
                .max(Comparator.naturalOrder())
                .map(BackoffHeaderParser::ahead)
                .orElse(null);
    }

    private static Optional<Duration> ietf(String field) {
        if (field.isEmpty() || field.length() > LONGEST_FIELD) {
            return Optional.empty();
        }
        String bare = QUOTED.matcher(field).replaceAll("name");
        // In draft 7 the whole field describes one quota.
        Stream<String> items = bare.contains("remaining=")
                ? Stream.of(bare)
                : ITEM.matcher(bare).results().map(item -> item.group());
        return items.filter(item -> NONE_LEFT.matcher(item).find())
                .map(RESETS_IN::matcher)
                .filter(Matcher::find)
                .map(reset -> seconds(new BigDecimal(reset.group(1))))
                .max(Comparator.naturalOrder());
    }

    private static Optional<Duration> pair(Function<String, List<String>> headerLines, String prefix, Instant now) {
        return number(headerLines.apply(prefix + "Remaining"))
                .filter(remaining -> remaining.signum() == 0)
                .flatMap(none -> number(headerLines.apply(prefix + "Reset")))
                .map(reset -> untilReset(reset, now));
    }

    private static Optional<BigDecimal> number(List<String> lines) {
        return lines.stream()
                .findFirst()
                .map(String::strip)
                .filter(text -> NUMBER.matcher(text).matches())
                .map(BigDecimal::new);
    }

    private static Duration untilReset(BigDecimal reset, Instant now) {
        if (reset.doubleValue() < EPOCH_SECONDS) {
            return seconds(reset);
        }
        BigDecimal epoch = reset.doubleValue() < EPOCH_SECONDS * 1000 ? reset : reset.movePointLeft(3);
        return seconds(epoch.subtract(BigDecimal.valueOf(now.toEpochMilli(), 3)));
    }

    private static Duration seconds(BigDecimal seconds) {
        return seconds.doubleValue() > FOREVER.toSeconds()
                ? FOREVER
                : Duration.ofMillis(
                        seconds.movePointRight(3).setScale(0, RoundingMode.UP).longValue());
    }

    private static @Nullable Duration ahead(Duration wait) {
        return wait.compareTo(Duration.ZERO) > 0 ? wait : null;
    }
}
