package io.github.headgate.internal.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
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
                "limit=1, remaining=0, reset=5");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void aWaitIsPositiveOrAbsent(String text) {
        Map<String, List<String>> pair =
                Map.of("X-RateLimit-Remaining", List.of("0"), "X-RateLimit-Reset", List.of(text));
        Duration retryAfter = BackoffHeaderParser.retryAfter(text, NOW);

        assertThat(Stream.of(
                        retryAfter,
                        BackoffHeaderParser.exhaustedQuota(name -> List.of(text), NOW),
                        BackoffHeaderParser.exhaustedQuota(name -> pair.getOrDefault(name, List.of()), NOW)))
                .allMatch(wait -> wait == null || wait.compareTo(Duration.ZERO) > 0);
        if (text.matches("[1-9]\\d{0,8}")) {
            assertThat(retryAfter).isEqualTo(Duration.ofSeconds(Long.parseLong(text)));
        }
        assertThat(ResponseReceipt.amount(text))
                .isEqualTo(
                        text.strip().matches("\\d{1,18}")
                                ? OptionalLong.of(new BigInteger(text.strip()).longValueExact())
                                : OptionalLong.empty());
    }
}
