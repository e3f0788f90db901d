package io.github.headgate.core.internal.concurrency;

import static io.github.headgate.core.internal.signal.Outcome.ERROR;
import static io.github.headgate.core.internal.signal.Outcome.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AimdTest {
    private final ManualTicker ticker = new ManualTicker();
    private ConcurrencyLimiter limiter;

    @Test
    void saturatedHealthyWindowsAddOneUpToTheMaximum() {
        start(2, 5, 0.9);
        call(SUCCESS, 1);
        List<Integer> limits = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            List<HeldPermit> permits = Limits.fill(limiter);
            permits.forEach(permit -> permit.record(SUCCESS, 1_000_000));
            permits.forEach(HeldPermit::release);
            limits.add(aSecondLater(SUCCESS, 1));
        }
        assertThat(limits).containsExactly(3, 4, 5, 5);
        assertThat(limiter.snapshot().reason()).isEqualTo("upstream is healthy and busy");
    }

    @Test
    void halfTheLimitInFlightIsBusyForThatWindowOnly() {
        start(2, 100, 0.9);
        call(SUCCESS, 1);
        assertThat(aSecondLater(SUCCESS, 1)).isEqualTo(3);
        assertThat(aSecondLater(SUCCESS, 1)).isEqualTo(3);
    }

    @Test
    void errorsCutOnceForEachWindow() {
        start(4, 100, 0.5);
        for (int i = 0; i < 10; i++) {
            assertThat(call(ERROR, 1)).isEqualTo(4);
        }
        assertThat(List.of(aSecondLater(ERROR, 1), aSecondLater(ERROR, 1), aSecondLater(ERROR, 1)))
                .containsExactly(2, 1, 1);
        assertThat(limiter.snapshot().reason()).isEqualTo("error rate 100% is over 5%");
    }

    @Test
    void theFirstOutcomeOpensTheWindowAndTheFirstAtItsEndClosesIt() {
        start(100, 100, 0.29);
        assertThat(aSecondLater(ERROR, 1)).isEqualTo(100);
        ticker.advance(Duration.ofSeconds(1).minusNanos(1));
        assertThat(call(ERROR, 1)).isEqualTo(100);
        ticker.advance(Duration.ofNanos(1));
        assertThat(call(ERROR, 1)).isEqualTo(29);
        assertThat(call(ERROR, 1)).isEqualTo(29);
    }

    @ParameterizedTest
    @CsvSource({"19, 8", "18, 4"})
    void errorsMustBeAboveTheThreshold(int successes, int limit) {
        start(8, 100, 0.5);
        for (int i = 0; i < successes; i++) {
            call(SUCCESS, 1);
        }
        assertThat(aSecondLater(ERROR, 1)).isEqualTo(limit);
    }

    @Test
    void aSlowWindowCuts() {
        start(4, 100, 0.5);
        call(SUCCESS, 1);
        assertThat(aSecondLater(SUCCESS, 1)).isEqualTo(4);
        assertThat(aSecondLater(SUCCESS, 20)).isEqualTo(2);
        assertThat(limiter.snapshot().reason()).isEqualTo("latency 20 ms is over 2 ms");
    }

    @Test
    void theReferenceFollowsSuccessesByATenth() {
        start(64, 100, 0.5);
        call(ERROR, 1);
        assertThat(aSecondLater(ERROR, 1)).isEqualTo(32);
        assertThat(aSecondLater(SUCCESS, 100)).isEqualTo(32);
        assertThat(aSecondLater(SUCCESS, 200)).isEqualTo(32);
        assertThat(aSecondLater(ERROR, 5000)).isEqualTo(16);
        assertThat(aSecondLater(SUCCESS, 221)).isEqualTo(8);
        assertThat(limiter.snapshot().reason()).isEqualTo("latency 221 ms is over 220 ms");
    }

    @Test
    void idlenessMovesNothing() {
        start(8, 100, 0.5);
        call(SUCCESS, 1);
        ticker.advance(Duration.ofHours(1));
        call(SUCCESS, 1);
        assertThat(limiter.snapshot())
                .extracting(LimiterSnapshot::limit, LimiterSnapshot::inFlight, LimiterSnapshot::reason)
                .containsExactly(8, 0, "the initial limit");
    }

    @Test
    void timeoutsTakeTheLimitToItsMinimum() {
        limiter = new ConcurrencyLimiter(Limits.aimd(10, 3, 100, 0.9, 2, Duration.ofSeconds(1)), ticker);
        for (int i = 0; i < 20; i++) {
            aSecondLater(ERROR, 1000);
        }
        assertThat(limiter.limit()).isEqualTo(3);
    }

    @Test
    void aShrinkingLimitStopsNoRunningRequest() {
        start(4, 100, 0.5);
        List<HeldPermit> running = List.of(
                limiter.tryAcquire(Limits.NORMAL_CALL),
                limiter.tryAcquire(Limits.NORMAL_CALL),
                limiter.tryAcquire(Limits.NORMAL_CALL));
        call(ERROR, 1);
        assertThat(aSecondLater(ERROR, 1)).isEqualTo(2);
        assertThat(limiter.inFlight()).isEqualTo(3);
        assertThat(limiter.tryAcquire(Limits.NORMAL_CALL)).isNull();
        running.get(0).release();
        assertThat(limiter.tryAcquire(Limits.NORMAL_CALL)).isNull();
        running.get(1).release();
        assertThat(limiter.tryAcquire(Limits.NORMAL_CALL)).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0, 1, 0.5, 1, 1, min-limit",
        "1, 2, 3, 0.5, 1, 1, initial-limit",
        "101, 1, 100, 0.5, 1, 1, initial-limit",
        "1, 1, 1, 0, 1, 1, decrease-factor",
        "1, 1, 1, 1, 1, 1, decrease-factor",
        "1, 1, 1, NaN, 1, 1, decrease-factor",
        "1, 1, 1, 0.5, 0.9, 1, latency-tolerance",
        "1, 1, 1, 0.5, Infinity, 1, latency-tolerance",
        "1, 1, 1, 0.5, 1, 0, sampling-window"
    })
    void refusesInvalidOptions(
            int initial, int min, int max, double decrease, double tolerance, long nanos, String property) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limits.aimd(initial, min, max, decrease, tolerance, Duration.ofNanos(nanos)))
                .withMessageStartingWith(property);
    }

    @Test
    void acceptsOptionsAtTheirBounds() {
        limiter = new ConcurrencyLimiter(Limits.aimd(1, 1, 1, 0.5, 1, Duration.ofNanos(1)), ticker);
        assertThat(Limits.fill(limiter)).hasSize(1);
    }

    private void start(int initial, int max, double decrease) {
        limiter = new ConcurrencyLimiter(Limits.aimd(initial, max, decrease), ticker);
    }

    private int aSecondLater(Outcome outcome, long millis) {
        ticker.advance(Duration.ofSeconds(1));
        return call(outcome, millis);
    }

    /** The limit after one call. */
    private int call(Outcome outcome, long millis) {
        HeldPermit permit = limiter.tryAcquire(Limits.NORMAL_CALL);
        permit.record(outcome, millis * 1_000_000);
        permit.release();
        return limiter.limit();
    }
}
