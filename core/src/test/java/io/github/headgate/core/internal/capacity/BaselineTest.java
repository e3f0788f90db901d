package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BaselineTest {

    private final Baseline baseline = new Baseline();

    private void add(int calls, double latency, int level) {
        IntStream.range(0, calls).forEach(call -> baseline.add(latency, level));
    }

    @Test
    void isKnownFromTheTwelfthAnswer() {
        add(11, 100, 4);
        assertThat(baseline.isKnown()).isFalse();
        add(1, 100, 4);
        assertThat(baseline.isKnown()).isTrue();
    }

    @Test
    void followsQuietCallsWithinAFewHundredAndBusyOnesSixtyFourTimesSlower() {
        add(1000, 100, 4);
        add(256, 200, 8);
        assertThat(baseline.nanos()).isBetween(101.0, 102.0);
        add(256, 200, 7);
        assertThat(baseline.nanos()).isBetween(160.0, 166.0);
    }

    @Test
    void aMissAfterADozenHitsIsBelievedAndExplainsMoreInFlight() {
        add(20, 1, 4);
        add(1, 211, 4);
        assertThat(baseline.nanos()).isEqualTo(11);
        assertThat(baseline.isSurge(100)).isFalse();
    }

    @Test
    void laterOnAPauseCountsAsThreeBaselinesAndASlowSpellAsAQueue() {
        add(99, 100, 4);
        add(1, 100_000, 4);
        assertThat(baseline.nanos()).isEqualTo(102);
        add(50, 100_000, 4);
        assertThat(baseline.nanos()).isLessThan(104);
    }

    @Test
    void threeTimesTheUsualNumberInFlightIsASurgeUntilQuickAnswersShowOtherwise() {
        add(12, 100, 4);
        assertThat(baseline.isSurge(15)).isFalse();
        assertThat(baseline.isSurge(16)).isTrue();
        add(12, 99, 24);
        assertThat(baseline.isSurge(24)).isFalse();
    }
}
