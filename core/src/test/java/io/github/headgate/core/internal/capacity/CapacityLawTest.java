package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.concurrency.AdaptiveConcurrencyLimiter;
import io.github.headgate.core.concurrency.Limits;
import io.github.headgate.core.concurrency.Permit;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Every move of the limit before an upstream of 20 workers and 20 ms, as {@code limit@calls since the change}. */
class CapacityLawTest {
    private final ModelUpstream upstream =
            new ModelUpstream(AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY));

    @Test
    void keepsTwiceTheLoadAndSinksSlowlyToTheInitialLimit() {
        assertMoves(600, "25@62", "latency shows no queue");
        upstream.demand = 2;
        assertMoves(600, "24@20 23@82 21@144 20@206", "latency shows no queue");
    }

    @Test
    void growsQuicklyWhileLatencyStaysFlat() {
        upstream.workers = 1000;
        upstream.demand = 500;
        assertMoves(3000, "45@26 95@84 195@204 395@449 795@944 1005@2374", "latency shows no queue");
    }

    @Test
    void testsASurgeThenHoldsAShortQueueAndTestsEverMoreSeldom() {
        upstream.answer(600);
        upstream.demand = 1000;
        assertMoves(
                6000,
                "38@1 21@92 38@172 37@476 20@828 36@907 37@1024 20@2256 36@2335 37@2452 20@4916 36@4995 37@5112",
                "latency is 39.5 ms, and 22.6 ms with no queue");
    }

    @Test
    void findsTheQueueItStartedIn() {
        upstream.workers = 4;
        upstream.demand = 1000;
        assertMoves(
                900,
                "45@22 25@115 14@204 8@268 4@318 2@360 6@397 8@432 9@464 10@560",
                "latency is 52.5 ms, and 22.5 ms with no queue");
    }

    @Test
    void followsCapacityDownAndUp() {
        overload();
        upstream.workers = 5;
        assertMoves(
                600, "25@17 14@92 8@156 4@206 9@248 10@286 11@318", "latency is 46.5 ms, and 22.6 ms with no queue");
        upstream.workers = 60;
        assertMoves(1200, "14@60 33@79 71@122 147@205 81@519 147@811", "latency fell with the load, so it was a queue");
    }

    @Test
    void cutsAFloodThatItUnderstandsWithNoExperiment() {
        overload();
        upstream.workers = 12;
        assertMoves(400, "34@25 24@91", "latency is 42.3 ms, and 22.6 ms with no queue");
    }

    @Test
    void adoptsTheLatencyOfAnUpstreamThatIsOnlySlower() {
        upstream.workers = 1000;
        upstream.answer(600);
        upstream.serviceMillis = 100;
        upstream.demand = 50;
        assertMoves(300, "38@1 21@46 84@126", "testing whether latency of 112 ms is a queue");
        assertMoves(600, "105@350", "latency shows no queue");
    }

    @Test
    void testsAgainWhenAQueuedUpstreamGetsQuicker() {
        overload();
        upstream.serviceMillis = 2;
        assertMoves(1500, "77@17 42@593 23@942 13@1247 24@1440", "latency fell with the load, so it was a queue");
    }

    @Test
    void lowersTheBaselineOfAHealthyUpstreamAtOnce() {
        upstream.answer(600);
        upstream.serviceMillis = 10;
        upstream.answer(200);
        upstream.demand = 1000;
        assertMoves(700, "38@1 21@93 38@192", "latency is 20.3 ms, and 11.3 ms with no queue");
    }

    @Test
    void leavesTheBaselineAloneWhenOthersFillTheQueue() {
        upstream.answer(600);
        upstream.others = 200;
        upstream.demand = 1000;
        assertMoves(500, "38@1 21@41 63@121 101@229 6@428", "others keep the upstream's queue full");
    }

    @Test
    void believesASlowerFullUpstreamOfSteadyCallsTheSecondTime() {
        upstream.spread = 0;
        upstream.answer(600);
        upstream.serviceMillis = 100;
        upstream.demand = 1000;
        upstream.workers = 12;
        assertMoves(
                1200,
                "38@1 21@41 12@121 7@180 21@227 34@270 10@338 6@409 18@454 29@495 17@554 19@590 21@630 22@718",
                "latency is 183 ms, and 100 ms with no queue");
    }

    @Test
    void addsThePlacesThatAreKeptForOthers() {
        upstream.spare = 8;
        upstream.demand = 1000;
        assertMoves(
                1500,
                "37@16 20@90 30@169 57@225 51@336 49@436 47@532 46@624 45@896 24@1248 37@1337 41@1447",
                "latency is 31.7 ms, and 22.5 ms with no queue");
        upstream.workers = 12;
        assertMoves(400, "40@28 36@100 34@165 33@226 32@285", "latency is 42.8 ms, and 22.5 ms with no queue");
        upstream.serviceMillis = 100;
        upstream.workers = 1000;
        assertMoves(500, "17@26 40@99 76@181 149@354", "upstream now takes 112 ms with no queue");
    }

    @Test
    void halvesWhileTheUpstreamHangsAndThenRecovers() {
        overload();
        upstream.timeoutMillis = 1000;
        upstream.serviceMillis = 10_000;
        assertMoves(400, "20@4 10@98 5@126 3@144 2@158 1@170", "most calls fail");
        upstream.serviceMillis = 20;
        assertMoves(
                900,
                "7@8 19@18 43@43 24@142 44@230 41@368 39@464 38@556 37@828",
                "latency is 40.6 ms, and 22.6 ms with no queue");
    }

    @Test
    void saysSoWhenNoLoadIsSmallEnough() {
        upstream.refusesAbove = 0;
        upstream.answer(600);
        assertThat(upstream.law.reason()).isEqualTo("upstream fails even one call at a time");
    }

    @Test
    void staysJustUnderAnUpstreamThatRefusesAtOnce() {
        upstream.workers = 30;
        upstream.refusesAbove = 30;
        upstream.demand = 1000;
        assertMoves(
                500, "45@26 30@65 31@181 30@184 31@298 30@301 31@415 30@418", "upstream refuses more than 30 at once");
    }

    @Test
    void aLimiterTellsTheLawWhatItSheds() {
        ManualTicker ticker = new ManualTicker();
        AdaptiveConcurrencyLimiter limiter =
                new AdaptiveConcurrencyLimiter(AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY), ticker);
        limiter.tryAcquire().release();
        // Normal traffic keeps 6 of the 20 places, so the limit is 2 x 14 + 5 + 6.
        Permit last = Limits.fill(limiter, Priority.SHEDDABLE, 0).get(13);
        for (int i = 0; i < 14; i++) {
            assertThat(limiter.tryAcquire(Priority.SHEDDABLE, 0)).isNull();
            ticker.advance(Duration.ofMillis(2));
            last.record(Outcome.SUCCESS, 10_000_000);
        }
        assertThat(limiter.limit()).isEqualTo(39);
    }

    private void overload() {
        upstream.answer(600);
        upstream.demand = 1000;
        upstream.answer(1000);
    }

    private void assertMoves(int calls, String moves, String reason) {
        assertThat(upstream.answer(calls)).isEqualTo(moves);
        assertThat(upstream.law.reason()).isEqualTo(reason);
    }
}
