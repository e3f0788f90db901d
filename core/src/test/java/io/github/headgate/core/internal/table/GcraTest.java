package io.github.headgate.core.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class GcraTest {

    /** A tenth of a second, in which the window regains one request. */
    private static final long STEP = Gcra.toTicks(100_000_000);

    private final Gcra window = new Gcra(new NamedWindow("p", "p", new Window(10, Duration.ofSeconds(1))), 1);

    @Test
    void aRequestNeedsRoomForItsEstimateAtItsShareAndScale() {
        assertThat(window.reserve(1, 1, 1)).isZero();
        assertThat(window.reserve(4, 1, 1)).isEqualTo(3 * STEP);
        assertThat(window.reserve(1, 2, 1)).isEqualTo(STEP);
        assertThat(window.reserve(1, 1, 2)).isEqualTo(-STEP / 2);
        assertThat(window.reserve(1000, 1, 1)).isEqualTo(window.tolerance()).isEqualTo(9 * STEP);
    }

    @Test
    void aScaleMultipliesTheBurstWithNoRoundingError() {
        assertThat(window.burst()).isEqualTo(10);
        assertThat(window.burstAt(2.5)).isEqualTo(25);
        assertThat(Gcra.scaled(100, 0.29)).isEqualTo(29);
    }

    @Test
    void aRefundTakesItsPriceOffTheDebtAndNoMore() {
        assertThat(window.afterRefund(5 * STEP, 2, 1)).isEqualTo(3 * STEP);
        assertThat(window.afterRefund(STEP, 2, 1)).isZero();
        assertThat(window.intervalNanos()).isEqualTo(100_000_000);
    }

    @Test
    void whatWasSpentUnderAFasterQuotaLeavesAsManyRequestsOrAsLongAWait() {
        // Two requests of its own, and four or ten that drain twice as fast.
        assertThat(window.equivalentDebt(4 * STEP, 2 * STEP, STEP / 2)).isEqualTo(6 * STEP);
        assertThat(window.waitFor(window.equivalentDebt(7 * STEP, 5 * STEP, STEP / 2)))
                .isEqualTo(3 * STEP / 2);
    }
}
