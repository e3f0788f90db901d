package io.github.headgate.internal.upstream;

import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaders;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads how long an upstream asks to be left alone. A malformed value, or a time that has passed, is null. */
final class BackoffHeaderParser {

    private static final int LONGEST_FIELD = 4096;

    /** Netty's parser throws on anything longer. */
    private static final int LONGEST_DATE = 64;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,4096}(\\.\\d{1,18})?");

    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");
    private static final Pattern ITEM = Pattern.compile("[^,]+");

    /** Drafts up to 11 say {@code r} and {@code t}, later ones {@code a} and {@code w}, and draft 7 spells them out. */
    private static final Pattern NONE_LEFT = Pattern.compile("(?:;\\s*[ra]|\\bremaining)=0+\\s*(?:[;,]|$)");

    private static final Pattern RESETS_IN = Pattern.compile("(?:;\\s*[tw]|\\breset)=(\\d+)\\s*(?:[;,]|$)");

    /** Such as {@code X-RateLimit-Remaining}, {@code x-ratelimit-remaining-tokens} and {@code anthropic-ratelimit-requests-remaining}. */
    private static final Pattern REMAINING = Pattern.compile("(?i)[\\w-]*rate-?limit[\\w-]*remaining[\\w-]*");

    /** As Go prints a duration, such as {@code 2m59.56s}. */
    private static final Pattern GO_DURATION = Pattern.compile(
            "(?:(\\d{1,9})h)?(?:(\\d{1,9})m(?!s))?(?:(\\d{1,9}(?:\\.\\d{1,9})?)s)?(?:(\\d{1,9}(?:\\.\\d{1,9})?)ms)?");

    private static final List<Integer> MILLIS_IN_EACH_PART = List.of(3_600_000, 60_000, 1000, 1);

    /** A reset from here on is a date in 2001 or later, not a delay: in seconds, or from a thousand times that in millis. */
    private static final long EPOCH_SECONDS = 1_000_000_000L;

    private static final Duration FOREVER = Duration.ofDays(36_500);

    private BackoffHeaderParser() {}

    /** The headers in milliseconds are more exact than {@code Retry-After}, and the providers' own SDKs read them first. */
    static @Nullable Duration retryAfter(HttpHeaders headers, Instant now) {
        return requestedWait(headers, now).map(BackoffHeaderParser::ahead).orElse(null);
    }

    /** Whether one of those headers is well formed, even if it asks for no wait. */
    static boolean hasRetryAfter(HttpHeaders headers, Instant now) {
        return requestedWait(headers, now).isPresent();
    }

    private static Optional<Duration> requestedWait(HttpHeaders headers, Instant now) {
        return text(headers, "retry-after-ms")
                .or(() -> text(headers, "x-ms-retry-after-ms"))
                .flatMap(BackoffHeaderParser::number)
                .map(millis -> seconds(millis.movePointLeft(3)))
                .or(() -> text(headers, "Retry-After")
                        .flatMap(value ->
                                number(value).map(BackoffHeaderParser::seconds).or(() -> untilHttpDate(value, now))));
    }

    private static Optional<String> text(HttpHeaders headers, String name) {
        return Optional.ofNullable(headers.get(name))
                .filter(value -> value.length() <= LONGEST_FIELD)
                .map(String::strip);
    }

    private static Optional<Duration> untilHttpDate(String text, Instant now) {
        return Optional.ofNullable(text.length() > LONGEST_DATE ? null : DateFormatter.parseHttpDate(text))
                .map(date -> Duration.between(now, date.toInstant()));
    }

    /** The longest time until any quota that is used up resets. */
    static @Nullable Duration exhaustedQuota(HttpHeaders headers, Instant now) {
        Stream<Optional<Duration>> pairs = headers.names().stream()
                .filter(name -> REMAINING.matcher(name).matches())
                .map(name -> pair(headers, name.toLowerCase(Locale.ROOT), now));
        return Stream.concat(Stream.of(ietf(String.join(",", headers.getAll("RateLimit")))), pairs)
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

    /** The reset of a quota has the name of its {@code remaining}, with that word replaced. */
    private static Optional<Duration> pair(HttpHeaders headers, String remaining, Instant now) {
        String reset = remaining.replace("remaining", "reset");
        return text(headers, remaining)
                .flatMap(BackoffHeaderParser::number)
                .filter(left -> left.signum() == 0)
                .flatMap(none -> text(headers, reset + "-after").or(() -> text(headers, reset)))
                .flatMap(value -> number(value)
                        .map(time -> untilReset(time, now))
                        .or(() -> goDuration(value))
                        .or(() -> untilTimestamp(value, now))
                        .or(() -> untilHttpDate(value, now)));
    }

    private static Optional<BigDecimal> number(String text) {
        return NUMBER.matcher(text).matches() ? Optional.of(new BigDecimal(text)) : Optional.empty();
    }

    private static Optional<Duration> goDuration(String text) {
        Matcher parts = GO_DURATION.matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            return Optional.empty();
        }
        BigDecimal millis = BigDecimal.ZERO;
        for (int part = 0; part < MILLIS_IN_EACH_PART.size(); part++) {
            millis = millis.add(new BigDecimal(Objects.requireNonNullElse(parts.group(part + 1), "0"))
                    .multiply(BigDecimal.valueOf(MILLIS_IN_EACH_PART.get(part))));
        }
        return Optional.of(seconds(millis.movePointLeft(3)));
    }

    private static Optional<Duration> untilTimestamp(String text, Instant now) {
        try {
            return Optional.of(seconds(
                    BigDecimal.valueOf(OffsetDateTime.parse(text).toInstant().toEpochMilli() - now.toEpochMilli(), 3)));
        } catch (DateTimeException | ArithmeticException notRfc3339) {
            return Optional.empty();
        }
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
