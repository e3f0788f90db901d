package io.github.headgate.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The overload targets, in virtual time with fixed seeds. */
class OverloadGuardTest {
    @ParameterizedTest
    @CsvSource({
        "surge, 98, 85",
        "brownout, 97, 85",
        "cold-overload, 98, 85",
        "creep, 97, 85",
        "sheds-503, 98, 85",
        "slow-small, 96, 85",
        "mixed-surge, 96, 85",
        "lasting, 98, 85",
        "healthy-wide, 99, 99",
        "healthy-mixed, 99, 99",
        "healthy-slower, 99, 99",
        "healthy-errors, 99, 99"
    })
    void bothCapacityLawsKeepTheUpstreamAtWork(String name, double limitTarget, double rateTarget) throws IOException {
        Scenario scenario = standard(name);
        // A target of 99 is within the chance of one run's arrivals.
        int seeds = limitTarget >= 99 ? 5 : 1;
        Trial.Scores scores = new Trial(scenario, Contender.CAPACITY.gate()).run(seeds);
        assertThat(scores.goodput()).isGreaterThanOrEqualTo(limitTarget);
        assertThat(scores.mean(Score::tail))
                .isLessThanOrEqualTo(1.6 * scenario.shape().tail());
        assertThat(new Trial(scenario, Contender.RATE_CAPACITY.gate())
                        .run(seeds)
                        .goodput())
                .isGreaterThanOrEqualTo(rateTarget);
    }

    @ParameterizedTest
    @ValueSource(strings = {"surge", "lasting"})
    void fourGatewaysShareOneUpstream(String name) throws IOException {
        assertThat(new Trial(standard(name), Contender.CAPACITY.gate(), 4, Source.ONE)
                        .run(1)
                        .goodput())
                .isGreaterThanOrEqualTo(93);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cold-and-slow bimodal -1 0 400000 1790000 0 1160:59.6:73:3880 3000:10.3:73:10000 1160:10.9:73:3880",
                "short-queue heavy 9 0 400000 1040000 0 2250:25.5:71:7520 3000:4.22:71:10000 2250:5.52:71:7520",
                "three-workers bimodal -1 0 1030 4220 0 30:81.4:3:25.7 30:135:3:25.7 30:175:3:25.7"
            })
    void widelySpreadCallsComeNearTheBestFixedLimits(String line) {
        Scenario scenario = Scenario.parse(line);
        double yardstick =
                new Trial(scenario, BestFixedLimits.of(scenario)).run(5).goodput();
        assertThat(new Trial(scenario, Contender.CAPACITY.gate()).run(5).goodput())
                .isGreaterThanOrEqualTo(0.93 * yardstick);
    }

    @Test
    void criticalTrafficSurvivesFiveTimesCapacity() {
        assertThat(Crowds.critical().run(1).mean(score -> score.succeeded(0, 1)))
                .isGreaterThanOrEqualTo(99);
    }

    @Test
    void lightClientsSurviveAHeavyOne() {
        assertThat(Crowds.oneHeavyClient(true).run(1).mean(score -> score.succeeded(0, 9)))
                .isGreaterThanOrEqualTo(95);
    }

    @Test
    void theModelCollapsesWithNoLimiterOnlyUnderOverload() throws IOException {
        assertThat(new Trial(standard("surge"), Contender.NONE.gate()).run(1).goodput())
                .isLessThan(1);
        Trial.Scores healthy = new Trial(standard("healthy-errors"), Contender.NONE.gate()).run(1);
        assertThat(healthy.goodput()).isCloseTo(100, within(1.0));
        assertThat(healthy.mean(Score::tail)).isCloseTo(2.8, within(0.1));
    }

    private static Scenario standard(String name) throws IOException {
        return Scenario.read(Path.of("scenarios/standard.tsv")).stream()
                .filter(scenario -> scenario.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
