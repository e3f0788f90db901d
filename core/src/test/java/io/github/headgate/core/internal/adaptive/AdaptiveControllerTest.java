package io.github.headgate.core.internal.adaptive;

import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.internal.signal.Outcome.ERROR;
import static io.github.headgate.core.internal.signal.Outcome.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.AdaptiveOptions.Algorithm;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdaptiveControllerTest {
    private static final double EXACT = 1e-9;

    private final ManualTicker ticker = new ManualTicker();
    private AdaptiveController controller;

    @BeforeEach
    void compileDefaults() {
        controller = AdaptiveController.compile(policies(AdaptiveOptions.DEFAULTS), ticker, null);
    }

    @Test
    void anyOtherPolicyHasAFactorOfOne() {
        for (String other : List.of("plain", "unknown")) {
            controller.recordOutcome(other, "a", ERROR, 0);
            controller.recordLimited(other, "a");
            controller.backOff(other, "a", Duration.ofMinutes(1));
            assertThat(controller.factorFor(other, "a")).isOne();
            assertThat(controller.states(other)).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"0.1, 2, 1", "0.1, 0.5, 0.5", "1.5, 2, 1.5"})
    void startsAtOneClamped(double min, double max, double first) {
        for (Algorithm algorithm : Algorithm.values()) {
            controller = AdaptiveController.compile(policies(options(algorithm, min, max, Scope.POLICY)), ticker, null);
            assertThat(factor()).isEqualTo(first);
        }
    }

    @Test
    void theMinimumMustBeAboveZero() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options(Algorithm.EWMA, 0, 1, Scope.POLICY))
                .withMessageContaining("min-factor");
    }

    @Test
    void meansStartAtZeroAndFadeWithTime() {
        assertThat(state()).isEqualTo(new FactorState(1, 0, 0, Duration.ZERO, "upstream is healthy"));
        ticker.advance(Duration.ofSeconds(9));
        feed(1, ERROR, 100);
        double first = 1 - Math.exp(-1);
        assertThat(state().errorRate()).isCloseTo(first, within(EXACT));
        assertThat(state().latencyMs()).isCloseTo(100 * first, within(EXACT));

        feed(1, SUCCESS, 40);
        double kept = Math.exp(-0.1);
        assertThat(state().errorRate()).isCloseTo(first * kept, within(EXACT));
        assertThat(state().latencyMs()).isCloseTo(100 * first * kept + 40 * (1 - kept), within(EXACT));
    }

    @Test
    void anOutcomeThatLostARaceForTheClockHasNoWeight() {
        MovingAverages means = new MovingAverages(100);
        means.add(ERROR, 5, 100, Duration.ofNanos(10));
        means.add(SUCCESS, 5, 90, Duration.ofNanos(10));
        assertThat(means.errorRate()).isZero();
        means.add(ERROR, 5, 110, Duration.ofNanos(10));
        assertThat(means.errorRate()).isCloseTo(1 - Math.exp(-1), within(EXACT));
    }

    @Test
    void eachOutcomeTakesFivePercentOrAddsOne() {
        feed(2, ERROR, 1);
        assertThat(factor()).isCloseTo(0.95 * 0.95, within(EXACT));
        assertThat(state().reason()).isEqualTo("error rate 18.1% is over 5%");
        ticker.advance(Duration.ofMinutes(1));
        feed(1, SUCCESS, 1);
        assertThat(factor()).isCloseTo(0.95 * 0.95 * 1.01, within(EXACT));
    }

    @ParameterizedTest
    @CsvSource({"ERROR, 5", "ERROR, 5000", "SUCCESS, 5000"})
    void oneBadOutcomeAfterAQuietSpellIsNotEvidence(Outcome outcome, long millis) {
        ticker.advance(Duration.ofSeconds(30));
        feed(1, outcome, millis);
        for (int i = 0; i < 100; i++) {
            ticker.advance(Duration.ofMillis(100));
            controller.recordOutcome("p", "a", SUCCESS, 5_000_000);
            assertThat(factor()).isGreaterThan(0.95);
        }
        assertThat(factor()).isOne();
        assertThat(state().reason()).isEqualTo("upstream is healthy");
    }

    @Test
    void successesBetweenRepeatedErrorsCutToo() {
        for (int i = 0; i < 15; i++) {
            feed(1, ERROR, 1);
            feed(3, SUCCESS, 1);
        }
        assertThat(factor()).isEqualTo(0.1);
    }

    @Test
    void aMeanAtItsThresholdIsHealthy() {
        ticker.advance(Duration.ofDays(1));
        feed(1, SUCCESS, 500);
        assertThat(state()).isEqualTo(new FactorState(1, 0, 500, Duration.ZERO, "upstream is healthy"));
    }

    @Test
    void errorsTakeTheFactorToItsMinimum() {
        feed(200, ERROR, 1);
        assertThat(factor()).isEqualTo(0.1);
    }

    @Test
    void healthTakesTheFactorToItsMaximum() {
        refresh(options(Algorithm.EWMA, 0.1, 2, Scope.POLICY));
        feed(500, SUCCESS, 1);
        assertThat(factor()).isEqualTo(2);
    }

    @Test
    void slowSuccessesLowerTheFactor() {
        feed(100, SUCCESS, 800);
        assertThat(factor()).isLessThan(1);
        assertThat(state().reason()).isEqualTo("latency 800 ms is over 500 ms");
    }

    @Test
    void aBackoffHoldsTheMinimumWhileOutcomesMoveTheFactorUnderneath() {
        controller.backOff("p", "a", Duration.ofSeconds(30));
        assertThat(factor()).isEqualTo(0.1);
        ticker.advance(Duration.ofSeconds(9));
        feed(1, SUCCESS, 0);
        assertThat(state()).isEqualTo(new FactorState(0.1, 0, 0, Duration.ofSeconds(20), "upstream asked for 30 s"));
        ticker.advance(Duration.ofSeconds(20));
        assertThat(factor()).isCloseTo(0.101, within(EXACT));
        feed(1, SUCCESS, 0);
        assertThat(factor()).isCloseTo(0.101 * 1.01, within(EXACT));
    }

    @Test
    void aShorterBackoffDoesNotCutTheWait() {
        controller.backOff("p", "a", Duration.ofSeconds(30));
        controller.backOff("p", "a", Duration.ofSeconds(1));
        assertThat(state().backoff()).hasSeconds(30);
    }

    @Test
    void aBackoffIsCapped() {
        controller.backOff("p", "a", Duration.ofSeconds(Long.MAX_VALUE));
        assertThat(state().backoff()).hasMinutes(5);
    }

    @Test
    void aSickServiceSlowsOnlyItself() {
        refresh(options(Algorithm.EWMA, 0.1, 1, Scope.SERVICE));
        feed(200, ERROR, 1);
        assertThat(factor()).isEqualTo(0.1);
        assertThat(controller.factorFor("p", "b")).isOne();
        controller.retainServices("b"::equals);
        assertThat(controller.states("p")).containsOnlyKeys("b");
    }

    @Test
    void aRefreshCarriesTheFactorIntoTheNewBoundsAndTheNewLaw() {
        feed(1, ERROR, 1);
        refresh(AdaptiveOptions.DEFAULTS);
        assertThat(factor()).isEqualTo(0.95);
        refresh(options(Algorithm.EWMA, 0.1, 0.5, Scope.POLICY));
        assertThat(factor()).isEqualTo(0.5);
        refresh(options(Algorithm.CAPACITY, 0.1, 1, Scope.POLICY));
        feed(1, ERROR, 1);
        assertThat(factor()).isEqualTo(0.5);
        refresh(options(Algorithm.CAPACITY, 0.1, 0.4, Scope.POLICY));
        assertThat(factor()).isEqualTo(0.4);
    }

    @Test
    void onlyRefusalsTakeTheCapacityFactorAboveOne() {
        refresh(options(Algorithm.CAPACITY, 0.1, 2, Scope.POLICY));
        feed(10, SUCCESS, 1);
        assertThat(factor()).isOne();
        controller.recordLimited("p", "a");
        feed(10, SUCCESS, 1);
        double raised = factor();
        assertThat(raised).isGreaterThan(1);
        feed(10, SUCCESS, 1);
        assertThat(factor()).isEqualTo(raised);
        assertThat(state().reason()).isEqualTo("upstream is healthy");
    }

    static AdaptiveOptions options(Algorithm algorithm, double min, double max, Scope scope) {
        return new AdaptiveOptions(
                algorithm,
                Duration.ofSeconds(10),
                0.05,
                Duration.ofMillis(500),
                min,
                max,
                Set.of(),
                Duration.ofMinutes(5),
                scope);
    }

    private static List<Policy> policies(AdaptiveOptions options) {
        return List.of(policy("p", options), Policy.of("plain"));
    }

    private void refresh(AdaptiveOptions options) {
        controller = AdaptiveController.compile(policies(options), ticker, controller);
    }

    /** Outcomes one second apart. */
    private void feed(int count, Outcome outcome, long millis) {
        for (int i = 0; i < count; i++) {
            ticker.advance(Duration.ofSeconds(1));
            controller.recordOutcome("p", "a", outcome, millis * 1_000_000);
        }
    }

    private double factor() {
        return controller.factorFor("p", "a");
    }

    private FactorState state() {
        return controller.states("p").get("");
    }
}
