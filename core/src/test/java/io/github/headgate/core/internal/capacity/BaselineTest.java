package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineTest {
    private final Baseline baseline = new Baseline(Readings.of(5, 10, 0.25));

    @ParameterizedTest
    @CsvSource({"21, 0.25, true", "22, 0.25, false", "12, 0.24, true", "12, 0.23, false"})
    void anEarlyReadingIsAdoptedIfItIsAsWideAndItsSpreadExplainsIt(double millis, double spread, boolean adopted) {
        assertThat(adopts(Readings.of(5, millis, spread), true)).isEqualTo(adopted);
    }

    @ParameterizedTest
    @CsvSource({"12, 0.25, false", "12, 0.36, true", "13, 0.36, false", "10, 0.36, false"})
    void afterFourSteadyWindowsItMustBeWiderAndLittleSlower(double millis, double spread, boolean adopted) {
        for (int window = 1; window <= 8; window++) {
            assertThat(adopts(Readings.of(window, 10, 0.25), window != 4)).isTrue();
        }
        assertThat(adopts(Readings.of(5, millis, spread), true)).isEqualTo(adopted);
    }

    @Test
    void aSettledBaselineAdoptsNothing() {
        baseline.settle();
        assertThat(adopts(Readings.of(5, 11, 0.5), true)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"499, 0, 599", "500, 0, 500", "3999, 2, 4099", "4000, 2, 4000"})
    void isRefinedUntilItIsKnownWell(double count, double variance, double after) {
        Baseline young = new Baseline(new LatencyStats(count, 1, 1, variance, 0, 0));
        young.refine(new LatencyStats(100, 1, 1, variance, 0, 0));
        assertThat(young.reading().count()).isEqualTo(after);
    }

    @ParameterizedTest
    @CsvSource({
        "20, 0.17, true, false, false",
        "20, 0.175, false, false, true",
        "20, 0.2, false, false, true",
        "20, 0.21, false, true, true",
        "16, 0.25, false, true, false"
    })
    void tellsAQueueByItsShape(double millis, double spread, boolean queued, boolean free, boolean stretched) {
        LatencyStats reading = Readings.of(5, millis, spread);
        assertThat(List.of(
                        baseline.looksQueued(reading), baseline.looksFree(reading), baseline.looksStretched(reading)))
                .containsExactly(queued, free, stretched);
    }

    @Test
    void callsThatNeverVaryHaveNoShape() {
        Baseline steady = new Baseline(Readings.of(5, 10, 0.05));
        assertThat(steady.looksFree(Readings.of(5, 50, 0.05))).isFalse();
        assertThat(steady.looksStretched(Readings.of(5, 50, 0.05))).isFalse();
    }

    @Test
    void theShapeOutlastsABaselineTakenFromAQueue() {
        baseline.replace(Readings.of(5, 30, 0.1));
        assertThat(baseline.looksQueued(Readings.of(5, 30, 0.1))).isTrue();
        baseline.replace(Readings.of(5, 30, 1));
        assertThat(baseline.looksQueued(Readings.of(5, 30, 0.5))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "40, 20, 0, 1, 31",
        "20, 5, 0, 1, 31",
        "40, 20, 0, 0, 41",
        "40, 20, 3, 0.75, 35.4375",
        "40, 20, 3, 0, 59.5",
        "4, 20, 3, 0, 20.08"
    })
    void aimsAtTheWorkersWithMoreHeadroomNearCapacityAndForVariedCalls(
            double level, double millis, double variance, double shedShare, double target) {
        Baseline known = new Baseline(new LatencyStats(1, 1, 10e6, variance, 0, 0));
        assertThat(known.target(Readings.of(level, millis, 0), shedShare)).isCloseTo(target, within(1e-9));
    }

    private boolean adopts(LatencyStats reading, boolean steady) {
        baseline.observe(reading, steady);
        return baseline.reading().equals(reading);
    }
}
