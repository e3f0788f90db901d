package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowStartTest {

    private static final long SECOND = 1_000_000_000;

    @ParameterizedTest
    @CsvSource({"10, 0, 2", "4, 0, 1", "320, 0, 10", "10, 7, 7"})
    void aSilenceIsTwoSecondsUnlessTheTimeoutOrTheLastAnswerSaysOtherwise(
            long timeout, long lastLatency, long silence) {
        SlowStart start = new SlowStart(1);
        start.onSent(0);
        start.onSuccess(false, (double) (lastLatency * SECOND), 0);

        assertThat(start.admits((double) (timeout * SECOND), silence * SECOND - 1))
                .isFalse();
        assertThat(start.admits((double) (timeout * SECOND), silence * SECOND)).isTrue();
        assertThat(start.window()).isEqualTo(4);
    }
}
