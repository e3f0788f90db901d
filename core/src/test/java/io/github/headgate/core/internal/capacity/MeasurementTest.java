package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MeasurementTest {

    /** Calls of 50 and of 150 in turn, whose spread is a quarter, of which so many in ten took the last place. */
    private static Measurement of(double spread, double wait, double stretch, int filled) {
        Measurement measured = new Measurement();
        IntStream.range(0, 100)
                .forEach(call -> measured.add(new Answer(
                        100,
                        spread,
                        wait + stretch * (call % 2 * 100 + 50),
                        1000,
                        true,
                        call % 10 < filled,
                        10,
                        0,
                        100)));
        return measured;
    }

    @Test
    void aWaitLooksLikeAQueueAndASlowerUpstreamDoesNot() {
        assertThat(of(0.25, 100, 1, 10).looksQueued()).isTrue();
        assertThat(of(0.25, 0, 2, 10).looksQueued()).isFalse();
        assertThat(of(0.25, 100, 1, 10).throughput()).isEqualTo(5);
    }

    @Test
    void callsThatAreAllAlikeShowNoQueue() {
        assertThat(of(0.1, 200, 0, 10).looksQueued()).isFalse();
    }

    @Test
    void aLimitIsSaturatedIfOverThreeCallsInTenTakeItsLastPlace() {
        assertThat(of(0.25, 0, 1, 3).isSaturated()).isFalse();
        assertThat(of(0.25, 0, 1, 4).isSaturated()).isTrue();
    }
}
