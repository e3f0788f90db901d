package io.github.headgate.core.internal.capacity;

import static io.github.headgate.core.signal.Outcome.ERROR;
import static io.github.headgate.core.signal.Outcome.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.signal.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Latencies here include the millisecond of jitter that the window adds. */
class SampleWindowTest {
    private static final long MILLI = 1_000_000;
    private static final long START = 7000 * MILLI;
    private static final long LATE_MILLIS = 100;

    private final SampleWindow window = new SampleWindow();

    @Test
    void readsSuccessesAndLateErrorsButNotQuickErrors() {
        add(1, SUCCESS, 40, 2);
        add(1, ERROR, 160, 4);
        add(1, ERROR, LATE_MILLIS, 9);
        assertThat(window.reading())
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-9, Double.class)
                .isEqualTo(new LatencyStats(2, 3, 100e6, 0.72, Math.log(80e6), 2 * Math.pow(Math.log(2), 2)));
        assertThat(window.peak()).isEqualTo(9);
        assertThat(window.isFailing()).isFalse();
        add(1, ERROR, 160, 4);
        assertThat(window.isFailing()).isTrue();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"25 ms, 8, 2, 8, 25", "one latency, 8, 40, 8, 40", "eight latencies if few have answered, 8, 40, 9, 320"
    })
    void isUsableAfter(String what, int calls, long millis, int level, long ageMillis) {
        add(calls - 1, SUCCESS, millis, level);
        assertThat(window.isUsable(START + 1000 * MILLI)).isFalse();
        add(1, SUCCESS, millis, level);
        assertThat(window.isUsable(START + ageMillis * MILLI - 1)).isFalse();
        assertThat(window.isUsable(START + ageMillis * MILLI)).isTrue();
    }

    @Test
    void timeoutsAloneAreBelievedAfterTwoRoundsHoweverSoon() {
        add(17, ERROR, 1000, 5);
        assertThat(window.isUsable(START + 25 * MILLI)).isFalse();
        add(1, ERROR, 1000, 5);
        assertThat(window.isUsable(START + 25 * MILLI)).isTrue();
        add(18, SUCCESS, 1000, 5);
        assertThat(window.isUsable(START + 25 * MILLI)).isFalse();
    }

    @Test
    void isPreciseWithThirtyTwoCallsOnceSlowOnesHaveHadTime() {
        add(31, SUCCESS, 10, 1);
        assertThat(window.isPrecise(START + 100, 0, 100)).isFalse();
        add(1, SUCCESS, 10, 1);
        assertThat(window.isPrecise(START + 99, 0, 100)).isFalse();
        assertThat(window.isPrecise(START + 100, 0, 100)).isTrue();
    }

    @Test
    void variedCallsArePreciseOnlyAfterFiftyLatencies() {
        add(16, SUCCESS, 10, 1);
        add(16, SUCCESS, 40, 1);
        // The standard error is ln 2 over the root of 31, or 0.1245.
        assertThat(window.isPrecise(START, 0.125, 0)).isTrue();
        assertThat(window.isPrecise(START + 1249 * MILLI, 0.124, 0)).isFalse();
        assertThat(window.isPrecise(START + 1251 * MILLI, 0.124, 0)).isTrue();
    }

    @Test
    void aDelayPassesOverOutcomesAndTime() {
        window.delay(2, START, 0);
        add(3, SUCCESS, 10, 1);
        assertThat(window.reading().count()).isOne();

        SampleWindow paused = new SampleWindow();
        paused.delay(0, START, 50);
        paused.add(new Sample(SUCCESS, 1, 9, true), 1, START + 49);
        paused.add(new Sample(SUCCESS, 1, 3, true), 1, START + 50);
        assertThat(paused.peak()).isEqualTo(3);
    }

    @Test
    void shedsCountOnceTheWindowIsOpen() {
        window.addShed(50);
        add(99, SUCCESS, 10, 1);
        window.addShed(2);
        assertThat(window.shedShare()).isEqualTo(0.01);
        assertThat(window.isShedding()).isFalse();
        window.addShed(4);
        assertThat(window.isShedding()).isTrue();
        assertThat(window.spare()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"8, 21, 0.05, 21", "7, 21, 0.05, 0", "8, 21, 0.1, 0", "8, 14, 0.05, 0", "8, 15, 0.05, 15"})
    void errorsAreRefusalsIfTheyAreManyAndMeetMoreInFlight(int errors, int level, double tolerated, int found) {
        // Successes meet 10 in flight, with a standard error just over 1.
        add(41, SUCCESS, 10, 1);
        add(41, SUCCESS, 10, 19);
        add(errors - 2, ERROR, 2, level);
        add(1, ERROR, 2, level - 3);
        add(1, ERROR, 2, level + 3);
        assertThat(window.refusalLevel(tolerated)).isEqualTo(found);
    }

    private void add(int count, Outcome outcome, long millis, int level) {
        for (int i = 0; i < count; i++) {
            window.add(new Sample(outcome, (millis - 1) * MILLI, level, true), LATE_MILLIS * 1e6, START);
        }
    }
}
