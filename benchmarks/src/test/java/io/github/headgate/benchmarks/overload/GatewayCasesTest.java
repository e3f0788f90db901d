package io.github.headgate.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.limiters.HeadgateLimiter;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic that a guard must not harm, with a response timeout of 5 s, from many addresses and from a single one. */
class GatewayCasesTest {

    /** The first stream is the healthy one. Where its work starts high, a cold JVM is still compiling. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a burst at a cold start      | seconds=5 workers=500; a every=9 batch=200 within=0.3 work=0.2
            a burst after light traffic  | seconds=40 workers=500; a rate=5,30:2000,30.1:5 work=0.4,1:0.1
            page loads                   | seconds=60 workers=200; a every=1.5 batch=45 within=0.03 work=0.5,1:0.09 sigma=0.2
            bursts that clear in 0.8 s   | seconds=60 workers=10; a every=2 batch=80 within=0.1 work=0.1 sigma=0.1
            the same with pauses         | seconds=60 workers=10 pause-every=7 pause=0.3; a every=2 batch=80 within=0.1 work=0.1 sigma=0.1
            one endpoint hangs           | seconds=60 workers=50; a rate=20 work=0.02; b rate=100 work=0.02,10:99 idle=1
            one hangs from the start     | seconds=60 workers=50; a rate=2 work=0.02; b rate=100 work=99 idle=1
            one client fails             | seconds=60 workers=50; a rate=5 work=0.05; b endpoint=a client=bad rate=300 work=0.2 errors=1 idle=1
            long polls                   | seconds=90 workers=50; a rate=20 work=0.01; b every=20 batch=30 work=20 sigma=0 idle=1 timeout=30
            polls that time out          | seconds=90 workers=50; a rate=20 work=0.01; b every=5 batch=30 work=20 sigma=0 idle=1
            polls on the same path       | seconds=90 workers=50; a rate=20 work=0.01; b endpoint=a every=20 batch=30 work=20 sigma=0 idle=1 timeout=30
            quick 429s at start-up       | seconds=60 workers=200 skip=0.3; a rate=40 work=0.002,0.3:0.75 errors=1,0.3:0 sigma=0.2
            a start during an outage     | seconds=60 workers=200 down-to=20 skip=20; a rate=100 work=0.75 sigma=0.2
            hits beside a flood of misses | seconds=120 workers=9 threads=133 thrash=0.2; hit endpoint=a rate=70 work=0.01 idle=1; a rate=8,20:116 work=0.25; b every=30 batch=48 within=0.15 work=0.25
            one shard hangs              | seconds=90 workers=200; a rate=200 work=0.05; b endpoint=a rate=50 work=0.05,30:60 idle=1
            one shard turns slow         | seconds=90 workers=200; a rate=200 work=0.05; b endpoint=a rate=50 work=0.05,30:4 idle=1
            """)
    void everyHealthyCallIsServed(String name, String scenario) {
        for (Scenario each : fromManyAndFromOne("deadline=5 " + scenario)) {
            assertThat(runs(each, Algorithm.CAPACITY).mean(score -> score.served(0)))
                    .isEqualTo(100);
        }
    }

    /** This looks like a queue until a cut has shown otherwise, and a few calls wait too long meanwhile. */
    @Test
    void quickCallsThatTurnSlowAreServed() {
        for (Scenario each :
                fromManyAndFromOne("deadline=5 seconds=60 workers=200; a rate=40 work=0.005,10:0.75 sigma=0.2")) {
            assertThat(runs(each, Algorithm.CAPACITY).served()).isGreaterThan(99.5);
        }
    }

    /** Of 20 calls a second, the upstream can serve 4. Widely spread calls are harder to measure, and some come too late. */
    @ParameterizedTest
    @CsvSource({"CAPACITY, 0.05, 18", "CAPACITY, 0.5, 15", "AIMD, 0.05, 16", "AIMD, 0.5, 14"})
    void callersThatLeaveAreEvidence(Algorithm algorithm, double sigma, double served) {
        String scenario = "seconds=130 skip=60 workers=20,30:2 leave=1; a rate=20 work=0.1,30:0.5 sigma=" + sigma;
        for (Scenario each : fromManyAndFromOne(scenario)) {
            assertThat(runs(each, algorithm).served()).isGreaterThan(served);
            assertThat(Contender.NONE.served(each, 1)).isZero();
        }
    }

    /** The reads need half a worker, which leaves 19 reports a second of the 100. */
    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.5})
    void cheapCallsPassAFloodOfDearOnes(double sigma) {
        String scenario = "seconds=80 skip=20 workers=10 deadline=5; read rate=50 work=0.01;"
                + " report rate=2,10:100 work=0.5 sigma=" + sigma;
        for (Scenario each : fromManyAndFromOne(scenario)) {
            ScoresOverSeeds scores = runs(each, Algorithm.CAPACITY);
            assertThat(scores.mean(score -> score.served(0))).isGreaterThan(97);
            assertThat(scores.mean(score -> score.served(1))).isGreaterThan(17);
        }
    }

    /** Misses come at 1.2 times what the workers can do, while hits on the same path stay prompt. */
    @Test
    void aQueueThatCacheHitsHideIsFound() {
        Scenario scenario = Scenarios.parse("s seconds=300 workers=20 skip=30; miss rate=100,30:240 work=0.1;"
                + " hit endpoint=miss rate=400 work=0.005 idle=1");

        assertThat(runs(scenario, Algorithm.CAPACITY).served()).isGreaterThan(Contender.NONE.served(scenario, 1) + 10);
    }

    /** Three workers can serve 376 of the 629 calls a second, so 76% of the whole run is the most. */
    @Test
    void callersThatLeaveLongBeforeTheTimeoutAreServed() {
        Scenario scenario = Scenarios.parse("s seconds=22.8 workers=14,8.99:3 deadline=0.16 timeout=1.19 leave=1;"
                + " a rate=629 work=0.00797 sigma=0.748");

        assertThat(runs(scenario, Algorithm.CAPACITY).served()).isGreaterThan(0.9 * 76);
    }

    @Test
    void callsThatCannotWaitAreNotRefusedForAShortSpike() throws IOException {
        Limiter.Factory noWait = HeadgateLimiter.of(AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY), 0);
        assertThat(new Setup(Scenarios.field("short-spikes"), noWait).run(1).served())
                .isGreaterThan(99.5);
        assertThat(new Setup(Scenarios.field("gc-pauses"), noWait).run(1).served())
                .isGreaterThan(99.5);
        PhasedScenario surge = Scenarios.phased("sheds-503");
        assertThat(new Setup(surge.toScenario(), noWait).run(1).goodput(surge)).isGreaterThan(97);
    }

    private static List<Scenario> fromManyAndFromOne(String scenario) {
        String oneAddress = scenario.replaceAll(";\\s*(\\w+)(?![^;]*client=)", "; $1 client=generator");
        return List.of(Scenarios.parse("s " + scenario), Scenarios.parse("s " + oneAddress));
    }

    private static ScoresOverSeeds runs(Scenario scenario, Algorithm algorithm) {
        return new Setup(scenario, HeadgateLimiter.of(algorithm)).runs(3);
    }
}
