package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LatencyStatsTest {
    @Test
    void momentsAreTheMeanAndTheSampleVariance() {
        MeanAndVariance moments = new MeanAndVariance();
        assertThat(moments.uncertainty()).isZero();
        moments.add(2);
        assertThat(moments.variance()).isZero();
        moments.add(6);
        assertThat(moments.variance()).isEqualTo(8);
        moments.add(10);
        moments.add(14);
        assertThat(moments.mean()).isEqualTo(8);
        assertThat(moments.uncertainty()).isCloseTo(80.0 / 3 / 4, within(1e-9));
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0.039, true, false",
        "0, -0.04, false, false",
        "0, 0.15, false, false",
        "0, 0.151, false, true",
        "2, 0.39, true, false",
        "2, 0.41, false, true"
    })
    void aDifferenceMustBeLargeAndBeyondChance(double logVariance, double above, boolean matches, boolean slower) {
        LatencyStats base = new LatencyStats(100, 1, 1, 0, 0, logVariance);
        LatencyStats other = new LatencyStats(100, 1, 1, 0, above, logVariance);
        assertThat(other.matches(base)).isEqualTo(matches);
        assertThat(other.isSlowerThan(base)).isEqualTo(slower);
    }

    @Test
    void aNarrowReadingIsNotTrustedToBeQuicker() {
        LatencyStats narrow = new LatencyStats(100, 1, 1, 0, 0, 0);
        assertThat(new LatencyStats(100, 1, 1, 0, 0.39, 2).isSlowerThan(narrow)).isFalse();
        assertThat(new LatencyStats(100, 1, 1, 0, 0.41, 2).isSlowerThan(narrow)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"36, 2.71, false", "36, 2.72, true", "1e6, 1.28, false", "1e6, 1.29, true"})
    void aWiderSpreadMustBeLargeAndBeyondChance(double count, double times, boolean wider) {
        assertThat(new LatencyStats(count, 1, 1, 0, 0, 2 * times).isWiderThan(new LatencyStats(count, 1, 1, 0, 0, 2)))
                .isEqualTo(wider);
    }

    @Test
    void poolsByCount() {
        assertThat(new LatencyStats(30, 1, 2, 3, 4, 5).pooledWith(new LatencyStats(10, 5, 10, 15, 20, 25)))
                .isEqualTo(new LatencyStats(40, 2, 4, 6, 8, 10));
    }

    @Test
    void variedCallsAreRememberedLonger() {
        LatencyStats reading = new LatencyStats(1, 1, 21e6, 3, 0, 0);
        assertThat(reading.memory()).isEqualTo(84e6);
        assertThat(reading.shown()).isEqualTo("20 ms");
    }
}
