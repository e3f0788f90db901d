package io.github.headgate.core.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row is valid, or names the option that its message must name. */
class ControlOptionsTest {

    @ParameterizedTest
    @CsvSource({
        "1, 1, 1, 0.5, 1, 0, PT1S,",
        "1, 2, 3, 0.999, 9, 1, PT0.001S,",
        "0, 1, 1, 0.5, 2, 0.05, PT1S, min-limit must",
        "2, 1, 3, 0.5, 2, 0.05, PT1S, initial-limit",
        "1, 101, 100, 0.5, 2, 0.05, PT1S, initial-limit",
        "1, 2, 3, 0, 2, 0.05, PT1S, decrease-factor",
        "1, 2, 3, 1, 2, 0.05, PT1S, decrease-factor",
        "1, 2, 3, NaN, 2, 0.05, PT1S, decrease-factor",
        "1, 2, 3, 0.5, 0.9, 0.05, PT1S, latency-tolerance",
        "1, 2, 3, 0.5, Infinity, 0.05, PT1S, latency-tolerance",
        "1, 2, 3, 0.5, 2, -0.01, PT1S, failure-threshold",
        "1, 2, 3, 0.5, 2, 1.01, PT1S, failure-threshold",
        "1, 2, 3, 0.5, 2, 0.05, PT0S, sampling-window"
    })
    void c6ConcurrencyOptions(
            int min,
            int initial,
            int max,
            double decrease,
            double tolerance,
            double failures,
            Duration window,
            String wrong) {
        assertVerdict(
                wrong,
                () -> new AdaptiveConcurrencyLimitOptions(
                        Algorithm.AIMD,
                        null,
                        initial,
                        min,
                        max,
                        decrease,
                        tolerance,
                        failures,
                        window,
                        ReleaseOn.HEADERS,
                        Scope.SERVICE,
                        List.of(),
                        null,
                        false));
    }

    @ParameterizedTest
    @CsvSource({
        "PT1S, 0, PT1S, 1, 1, PT1S,",
        "PT1S, 1, PT1S, 0.001, 9, PT1S,",
        "PT0S, 0.05, PT1S, 0.1, 1, PT1S, ewma-window",
        "PT1S, -0.01, PT1S, 0.1, 1, PT1S, error-threshold",
        "PT1S, 5, PT1S, 0.1, 1, PT1S, error-threshold",
        "PT1S, 0.05, PT0S, 0.1, 1, PT1S, latency-threshold",
        "PT1S, 0.05, PT1S, 0, 1, PT1S, min-factor must be above 0",
        "PT1S, 0.05, PT1S, 1.1, 1, PT1S, above max-factor",
        "PT1S, 0.05, PT1S, 0.1, Infinity, PT1S, max-factor must be finite",
        "PT1S, 0.05, PT1S, 0.1, 1, PT0S, max-backoff"
    })
    void a1AdaptiveOptions(
            Duration window, double errors, Duration latency, double min, double max, Duration backoff, String wrong) {
        assertVerdict(
                wrong,
                () -> new AdaptiveOptions(
                        AdaptiveOptions.Algorithm.EWMA,
                        window,
                        errors,
                        latency,
                        min,
                        max,
                        Set.of(),
                        backoff,
                        Scope.POLICY));
    }

    @ParameterizedTest
    @CsvSource({"AIMD, 10, 100", "FIXED, 10, 100", "CAPACITY, 20, 100000"})
    void theDefaultLimitsDependOnTheAlgorithm(Algorithm algorithm, int initial, int max) {
        AdaptiveConcurrencyLimitOptions options = AdaptiveConcurrencyLimitOptions.defaults(algorithm);

        assertThat(options.initialLimit()).isEqualTo(initial);
        assertThat(IntStream.of(0, 7, Integer.MAX_VALUE).map(options::clamp)).containsExactly(1, 7, max);
    }

    @Test
    void aFactorIsClampedToItsBounds() {
        assertThat(DoubleStream.of(0, 0.5, 2).map(AdaptiveOptions.DEFAULTS::clamp))
                .containsExactly(0.1, 0.5, 1.0);
    }

    private static void assertVerdict(String wrong, Supplier<Object> making) {
        if (wrong == null) {
            assertThatCode(making::get).doesNotThrowAnyException();
        } else {
            assertThatIllegalArgumentException().isThrownBy(making::get).withMessageContaining(wrong);
        }
    }
}
