package io.github.headgate.core.internal.signal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CountdownTest {
    private final ManualTicker ticker = new ManualTicker();
    private final Countdown countdown = new Countdown(ticker);

    @Test
    void runsOutAcrossTheClocksOverflow() {
        assertThat(countdown.nanosLeft()).isZero();
        ticker.advance(Duration.ofSeconds(1));
        countdown.extendTo(Duration.ofSeconds(10));
        ticker.advance(Duration.ofSeconds(10).minusNanos(1));
        assertThat(countdown.nanosLeft()).isOne();
        ticker.advance(Duration.ofSeconds(1));
        assertThat(countdown.nanosLeft()).isZero();
    }

    @Test
    void extendingNeverShortensButRestartingDoes() {
        ticker.advance(Duration.ofSeconds(1));
        countdown.extendTo(Duration.ofNanos(50));
        countdown.extendTo(Duration.ofNanos(20));
        assertThat(countdown.nanosLeft()).isEqualTo(50);
        countdown.restart(Duration.ofNanos(20));
        assertThat(countdown.nanosLeft()).isEqualTo(20);
        countdown.restart(Duration.ZERO);
        assertThat(countdown.nanosLeft()).isZero();
    }

    @Test
    void leavesTheClockAloneOnceItHasRunOut() {
        AtomicLong reads = new AtomicLong();
        Countdown counted = new Countdown(reads::incrementAndGet);
        counted.extendTo(Duration.ofNanos(1));
        assertThat(counted.nanosLeft()).isZero();
        long before = reads.get();
        assertThat(counted.nanosLeft()).isZero();
        assertThat(reads).hasValue(before);
    }
}
