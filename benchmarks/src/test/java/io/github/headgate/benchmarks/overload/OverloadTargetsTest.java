package io.github.headgate.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.limiters.FixedLimiter;
import io.github.headgate.benchmarks.overload.limiters.HeadgateLimiter;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.simulation.Score;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.Priority;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The overload targets, in virtual time with fixed seeds. */
class OverloadTargetsTest {

    /** The one scenario that is left out needs a trace, which is not in the project. */
    @ParameterizedTest
    @CsvSource({
        "page-loads, 99.5, 1",
        "cron-burst, 99.5, 1",
        "joins-the-fleet, 99.5, 1",
        "flash-sale, 99.5, 1",
        "gc-pauses, 99.5, 1",
        "short-spikes, 99.5, 1",
        "cache-flush, 99.5, 1",
        "long-polls, 99.5, 1",
        "one-endpoint-hangs, 99.5, 1",
        "one-client-fails, 99.5, 1",
        "back-from-outage, 99.5, 1",
        "busy-cpu, 99.5, 1",
        "model-server, 99.4, 3",
        "nightly-sync, 99.5, 1",
        "jit-warm-up, 99.5, 3",
        "callers-leave, 9.2, 3",
        "retry-storm, 63.9, 1",
        "thrashing, 29.6, 1",
        "thrash-and-retry, 85.7, 1",
        "model-overload, 32.5, 3",
        "report-flood, 72, 3",
        "start-in-storm, 54.5, 3",
        "hits-and-misses, 49.5, 3",
        "waves, 63.5, 3"
    })
    void capacityServesTheFieldScenarios(String name, double target, int seeds) throws IOException {
        assertThat(Contender.CAPACITY.served(Scenarios.field(name), seeds)).isGreaterThanOrEqualTo(target);
    }

    @Test
    void fourGatewaysWinAStartInAStormToo() throws IOException {
        Setup fleet = new Setup(Scenarios.field("start-in-storm"), HeadgateLimiter.of(Algorithm.CAPACITY), 4);

        assertThat(fleet.runs(3).served()).isGreaterThanOrEqualTo(54.5);
    }

    /** The tail is longer where over one call in a hundred is served from the wait queue, before shedding begins. */
    @ParameterizedTest
    @CsvSource({
        "surge, 2",
        "brownout, 2",
        "cold-overload, 2",
        "creep, 4.5",
        "slow-small, 2",
        "mixed-surge, 2",
        "five-a-second, 2",
        "slow-heavy, 4.5",
        "shares-processors, 2.5",
        "hangs, 2"
    })
    void capacityKeepsTheUpstreamAtWorkWithAShortTailAndQuickRefusals(String name, double tail) throws IOException {
        PhasedScenario scenario = Scenarios.phased(name);
        Score score = new Setup(scenario.toScenario(), HeadgateLimiter.of(Algorithm.CAPACITY)).run(1);
        assertThat(score.goodput(scenario)).isGreaterThanOrEqualTo(97);
        assertThat(score.tail()).isLessThanOrEqualTo(tail * scenario.shape().tail());
        assertThat(score.medianRefusalMillis()).isLessThan(100);
    }

    @ParameterizedTest
    @CsvSource({"brownout, 85", "slow-small, 85", "mixed-surge, 85", "healthy-slower, 98.5", "healthy-errors, 98.5"})
    void theRateFactorKeepsTheUpstreamAtWork(String name, double target) throws IOException {
        assertThat(Contender.RATE_CAPACITY.goodput(Scenarios.phased(name), 1, 1))
                .isGreaterThanOrEqualTo(target);
    }

    @ParameterizedTest
    @ValueSource(strings = {"surge", "brownout", "slow-small", "five-a-second", "shares-processors"})
    void fourGatewaysShareOneUpstream(String name) throws IOException {
        assertThat(Contender.CAPACITY.goodput(Scenarios.phased(name), 4, 3)).isGreaterThanOrEqualTo(97);
    }

    @Test
    void theFewSurviveTheMany() {
        for (PriorityScenarios.Case each : List.of(
                PriorityScenarios.byPriority(Priority.CRITICAL, Priority.NORMAL),
                PriorityScenarios.oneHeavyClient(true))) {
            assertThat(each.fewServed(each.setup().runs(1))).isGreaterThanOrEqualTo(97.5);
        }
    }

    @Test
    void theModelCollapsesWithNoLimiterOnlyUnderOverload() throws IOException {
        assertThat(Contender.NONE.goodput(Scenarios.phased("brownout"), 1, 1)).isLessThan(1);
        PhasedScenario healthy = Scenarios.phased("healthy-errors");
        Score score = new Setup(healthy.toScenario(), FixedLimiter.of(Integer.MAX_VALUE)).run(1);
        assertThat(score.goodput(healthy)).isCloseTo(100, within(1.0));
        assertThat(score.tail()).isCloseTo(healthy.shape().tail(), within(0.1));
    }
}
