package io.github.headgate.core.internal.adaptive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a threshold of 500 ms the controller steers to 300 ms. Windows last a second unless a test says otherwise. */
class RateControllerTest {
    private static final AdaptiveOptions OPTIONS = AdaptiveOptions.DEFAULTS;
    private static final double CLOSE = 1e-5;

    private final RateController controller = new RateController();

    @ParameterizedTest
    @CsvSource({
        "300, 300, 1",
        "250, 250, 1.008",
        "210, 210, 1.014876",
        "400, 400, 0.985714",
        "300, 400, 0.919365",
        "300, 500, 0.716667",
        "600, 550, 0.997742",
        "300, 5000, 0.3",
        "5000, 300, 2"
    })
    void steersByTheSlopeOfLatencyAndItsDistanceFromTheTarget(double before, double now, double change) {
        window(100, 0, before);
        assertThat(window(100, 0, now)).isCloseTo(change, within(CLOSE));
    }

    @Test
    void aLongEarlierWindowDoesNotFlattenTheSlope() {
        controller.change(10e9, 1000, 0, 300e6, true, OPTIONS);
        assertThat(window(100, 0, 420)).isCloseTo(0.917082, within(CLOSE));
        assertThat(controller.reason(1, OPTIONS)).isEqualTo("steering latency of 420 ms to 300 ms");
    }

    @Test
    void doesNotSteerUpAQuotaThatNobodyReaches() {
        assertThat(controller.change(1e9, 100, 0, 250e6, false, OPTIONS)).isOne();
    }

    @Test
    void growsFasterTheLongerTheUpstreamStaysHealthy() {
        assertThat(window(100, 0, 100)).isCloseTo(1.025, within(CLOSE));
        assertThat(window(100, 0.05, 100)).isCloseTo(1.0375, within(CLOSE));
        assertThat(window(100, 0, 100)).isCloseTo(1.047614, within(CLOSE));
        for (int i = 0; i < 10; i++) {
            window(100, 0, 100);
        }
        assertThat(window(100, 0, 100)).isCloseTo(1.286364, within(CLOSE));
    }

    @ParameterizedTest
    @CsvSource({
        "64, 0, true, 1.25",
        "64, 0.05, true, 1.25",
        "64, 0.06, true, 1",
        "64, 0, false, 1.025",
        "90, 0, true, 1.025"
    })
    void returnsHalfwayToAKnownCapacity(double count, double errors, boolean limited, double change) {
        window(100, 0, 300);
        assertThat(controller.change(1e9, count, errors, 100e6, limited, OPTIONS))
                .isCloseTo(change, within(CLOSE));
    }

    @ParameterizedTest
    @CsvSource({"0.0715, 1", "0.072, 0.9868", "0.55, 0.7"})
    void cutsForErrorsBeyondTheThresholdAndChance(double errors, double change) {
        assertThat(window(100, errors, 100)).isCloseTo(change, within(CLOSE));
    }

    @Test
    void onlySuccessesCountAsCapacity() {
        window(100, 0, 300);
        window(100, 0.36, 100);
        assertThat(controller.reason(1, OPTIONS)).isEqualTo("error rate 36% is over 5%");
        assertThat(window(25, 0, 100)).isCloseTo(1.6, within(CLOSE));
    }

    @Test
    void adoptsLatencyThatALowerRateDidNotCureAndLetsGoOfItSlowly() {
        window(100, 0, 600);
        window(50, 0, 600);
        assertThat(controller.ceiling(OPTIONS)).isEqualTo(500e6);
        assertThat(window(40, 0, 720)).isCloseTo(2.5, within(CLOSE));
        assertThat(controller.ceiling(OPTIONS)).isEqualTo(3 * 720e6);
        window(100, 0, 220);
        assertThat(controller.ceiling(OPTIONS)).isEqualTo(3 * 620e6);
    }

    @ParameterizedTest
    @CsvSource({"600, 470, 0, 500", "600, 600, 0.5, 500", "299, 299, 0, 500", "300, 300, 0, 900"})
    void adoptsOnlyAStillHighLatencyOfSuccesses(double before, double now, double errors, double ceiling) {
        window(100, 0, before);
        window(40, errors, now);
        assertThat(controller.ceiling(OPTIONS)).isEqualTo(ceiling * 1e6);
    }

    @Test
    void isAlarmedByLatencyThatDoublesAndMatters() {
        assertThat(controller.isAlarming(100e6, OPTIONS)).isFalse();
        assertThat(controller.isAlarming(101e6, OPTIONS)).isTrue();
        window(100, 0, 200);
        assertThat(controller.isAlarming(400e6, OPTIONS)).isFalse();
        assertThat(controller.isAlarming(401e6, OPTIONS)).isTrue();
    }

    private double window(double count, double errorShare, double millis) {
        return controller.change(1e9, count, errorShare, millis * 1e6, true, OPTIONS);
    }
}
