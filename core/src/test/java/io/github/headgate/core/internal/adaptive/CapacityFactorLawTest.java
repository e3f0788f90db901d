package io.github.headgate.core.internal.adaptive;

import static io.github.headgate.core.internal.signal.Outcome.ERROR;
import static io.github.headgate.core.internal.signal.Outcome.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityFactorLawTest {
    private static final AdaptiveOptions OPTIONS =
            AdaptiveControllerTest.options(AdaptiveOptions.Algorithm.CAPACITY, 0.01, 2, Scope.POLICY);

    private final ManualTicker ticker = new ManualTicker();
    private final CapacityFactorLaw law = new CapacityFactorLaw(0.5, ticker.read());

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "thirty outcomes, 100, 10, 30",
        "half the threshold, 1, 10, 250",
        "one latency, 1, 400, 400",
        "thirty outcomes at the threshold, 100, 500, 30",
        "five outcomes over the threshold, 500, 600, 5",
        "one ewma-window, 1000, 10, 10",
        "five outcomes of sparse traffic, 5000, 10, 5",
        "an alarm, 1, 120, 120",
        "an alarm at thirty outcomes, 5, 120, 30"
    })
    void aWindowWaitsFor(String what, long apartMillis, long latencyMillis, int outcomes) {
        feed(outcomes - 1, apartMillis, SUCCESS, latencyMillis);
        assertThat(law.factor(OPTIONS)).isEqualTo(0.5);
        law.onLimited();
        feed(1, apartMillis, SUCCESS, latencyMillis);
        assertThat(law.factor(OPTIONS)).isNotEqualTo(0.5);
    }

    @Test
    void eachWindowIsJudgedAlone() {
        feed(15, 100, ERROR, 10);
        feed(15, 100, SUCCESS, 10);
        assertThat(law.factor(OPTIONS)).isCloseTo(0.5 * 0.73, within(1e-9));
        feed(30, 100, SUCCESS, 600);
        feed(30, 100, SUCCESS, 400);
        assertThat(law.reason(new MovingAverages(0), OPTIONS)).isEqualTo("steering latency of 400 ms to 300 ms");
    }

    @Test
    void aWindowsLengthSetsHowHardItSteers() {
        feed(30, 100, SUCCESS, 400);
        assertThat(law.factor(OPTIONS)).isCloseTo(0.5 * (1 - 0.2 * 100 / 3400), within(1e-9));
    }

    @Test
    void aSuccessAfterAQuietSpellLetsTheFactorRecover() {
        feed(1, 10_010, SUCCESS, 10);
        feed(1, 60_000, ERROR, 10);
        assertThat(law.factor(OPTIONS)).isEqualTo(0.5);
        feed(1, 20_010, SUCCESS, 10);
        assertThat(law.factor(OPTIONS)).isCloseTo(1 - 0.5 * Math.exp(-2), within(1e-9));
    }

    @Test
    void aQuietSpellLeavesARaisedFactorAlone() {
        law.set(1.5);
        feed(1, 60_000, SUCCESS, 10);
        assertThat(law.factor(OPTIONS)).isEqualTo(1.5);
    }

    private void feed(int count, long apartMillis, Outcome outcome, long latencyMillis) {
        for (int i = 0; i < count; i++) {
            ticker.advance(Duration.ofMillis(apartMillis));
            law.onOutcome(outcome, latencyMillis * 1_000_000, ticker.read(), new MovingAverages(0), OPTIONS);
        }
    }
}
