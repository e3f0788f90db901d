package io.github.headgate.internal.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.exchange.ExchangeState;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaders;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An upstream may put anything in its headers. */
public class UpstreamInputsTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    public static List<String> seeds() {
        return List.of(
                "30",
                "0",
                "99999999999999999999",
                "1893456030000.5",
                "Tue, 01 Jan 2030 00:00:30 GMT",
                "Tue Jan  1 00:00:30 2030",
                "a sentence in place of a date, longer than the sixty-four characters that Netty takes",
                "\"a\\\"\";r=0;t=30, b;a=1;w=5",
                "1h2m59.56s",
                "2030-01-01T00:00:30.5Z",
                "+999999999-01-01T00:00:00Z",
                "limit=1, remaining=0, reset=5");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void aWaitIsPositiveOrAbsent(String text) {
        Duration retryAfter = BackoffHeaderParser.retryAfter(headers("Retry-After", text), NOW);

        assertThat(Stream.of(
                        retryAfter,
                        BackoffHeaderParser.retryAfter(headers("retry-after-ms", text), NOW),
                        BackoffHeaderParser.exhaustedQuota(headers("RateLimit", text), NOW),
                        BackoffHeaderParser.exhaustedQuota(
                                headers("X-RateLimit-Remaining", "0", "X-RateLimit-Reset", text), NOW)))
                .allMatch(wait -> wait == null || wait.compareTo(Duration.ZERO) > 0);
        if (text.matches("[1-9]\\d{0,8}")) {
            assertThat(retryAfter).isEqualTo(Duration.ofSeconds(Long.parseLong(text)));
        }
        assertThat(ExchangeState.amount(text))
                .isEqualTo(
                        text.strip().matches("\\d{1,18}")
                                ? OptionalLong.of(new BigInteger(text.strip()).longValueExact())
                                : OptionalLong.empty());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "x-ratelimit-remaining-requests, 0, x-ratelimit-reset-requests, 6m0s | 360000",
                "x-ratelimit-remaining-tokens, 0, x-ratelimit-reset-tokens, 12ms | 12",
                "x-ratelimit-remaining-tokens, 0, x-ratelimit-reset-tokens, 1h2m59.56s | 3779560",
                "x-ratelimit-remaining-tokens, 0, x-ratelimit-reset-tokens, 1s, x-ratelimit-remaining-requests, 9, x-ratelimit-reset-requests, 9s | 1000",
                "x-ratelimit-remaining-tokens-minute, 0, x-ratelimit-reset-tokens-minute, 11.5 | 11500",
                "anthropic-ratelimit-input-tokens-remaining, 0, anthropic-ratelimit-input-tokens-reset, 2030-01-01T00:00:30Z | 30000",
                "X-Rate-Limit-Remaining, 0.0, X-Rate-Limit-Reset, 1893456030 | 30000",
                "X-RateLimit-Remaining, 0, X-RateLimit-Reset, 1893456030, X-RateLimit-Reset-After, 1.25 | 1250",
                "x-ratelimit-remaining-tokens, -1, x-ratelimit-reset-tokens, 5 |",
                "retry-after-ms, 250, Retry-After, 1 | 250",
                "x-ms-retry-after-ms, 100.5 | 101",
                "retry-after-ms, soon, Retry-After, 2.0 | 2000"
            })
    void eachProvidersPauseIsRead(String namesAndValues, Long millis) {
        HttpHeaders headers = headers(namesAndValues.split(", ", -1));

        assertThat(Stream.of(
                                BackoffHeaderParser.retryAfter(headers, NOW),
                                BackoffHeaderParser.exhaustedQuota(headers, NOW))
                        .filter(Objects::nonNull)
                        .map(Duration::toMillis))
                .containsExactlyElementsOf(Stream.ofNullable(millis).toList());
    }

    private static HttpHeaders headers(String... namesAndValues) {
        HttpHeaders headers =
                DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            headers.add(namesAndValues[i], namesAndValues[i + 1]);
        }
        return headers;
    }
}
