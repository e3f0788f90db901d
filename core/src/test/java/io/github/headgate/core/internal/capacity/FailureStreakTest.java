package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureStreakTest {

    private static FailureStreak after(int failures, int otherSuccesses) {
        FailureStreak streak = new FailureStreak();
        IntStream.range(0, failures)
                .forEach(call -> streak.add(
                        false, call, 100, call == 0 ? 0 : otherSuccesses, call == 0 ? 0 : otherSuccesses, 0));
        return streak;
    }

    @ParameterizedTest
    @CsvSource({"30, 8, 199, true", "29, 8, 0, false", "30, 7, 0, false", "30, 8, 200, false"})
    void thirtyFailuresBesideEightSuccessesCutAGroupDownUntilItsCallsLastTwiceAsLong(
            int failures, int others, long now, boolean active) {
        assertThat(after(failures, others).isActive(now)).isEqualTo(active);
    }
}
