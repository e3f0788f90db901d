package io.github.headgate.core.internal.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import org.junit.jupiter.api.Test;

/** With no timeout and quick answers, callers are taken to wait 2 s, and not to mind 200 ms. */
class ServerQueueTest {
    private long nowMillis;
    private final ConcurrencyLimiter limiter =
            new ConcurrencyLimiter(Limits.bounded(Algorithm.CAPACITY, 1000, 1, 1000), () -> nowMillis * 1_000_000);

    private boolean serves(long atMillis, long queuedMillis) {
        nowMillis = atMillis;
        HeldPermit permit = limiter.tryAcquire(
                new Call(Priority.NORMAL, 0, 0, () -> "", Endpoint.UNKNOWN, 0, 0, queuedMillis * 1_000_000));
        if (permit != null) {
            permit.record(Outcome.SUCCESS, 1_000_000);
            permit.release();
        }
        return permit != null;
    }

    @Test
    void aBurstIsServedToItsEndHoweverLongThatTakes() {
        for (long queued = 0; queued < 10_000; queued += 100) {
            assertThat(serves(queued, queued)).as("after %d ms", queued).isTrue();
        }
    }

    @Test
    void aQueueThatStaysShorterThanThePatienceIsLeftAlone() {
        assertThat(serves(0, 0)).isTrue();
        for (long at = 1500; at < 30_000; at += 100) {
            assertThat(serves(at, 1500)).isTrue();
        }
    }

    @Test
    void lastingOverloadShedsWhatHasWaitedUntilThereHasBeenCalm() {
        assertThat(serves(0, 0)).isTrue();
        assertThat(serves(3000, 1500)).isTrue();

        assertThat(serves(5000, 2500)).isFalse();
        assertThat(serves(5100, 300)).isFalse();
        assertThat(serves(5200, 100)).isTrue();

        assertThat(serves(7200, 300)).isTrue();
    }
}
