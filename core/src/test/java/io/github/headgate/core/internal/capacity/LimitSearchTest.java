package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An upstream of like calls of 10 ms, each of which waits its share if there are more in flight than workers. */
class LimitSearchTest {

    private static final double WORK = 10e6;

    private LimitSearch search;
    private long now;
    private double workers = 100;
    private double patience = 1e9;
    private double spread;
    private IntToDoubleFunction latency = level -> WORK * Math.max(1, level / workers);

    /** Each limit with the second at which it was set. */
    private final Map<Double, Integer> moves = new LinkedHashMap<>();

    private void alarm(boolean cold, int lost) {
        search = new LimitSearch(
                AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY),
                2000,
                cold,
                now);
        IntStream.range(0, lost)
                .forEach(call ->
                        search.onAnswer(new Answer(0, spread, patience, patience, false, false, 1, 2000, WORK), now));
        for (int left = 2000; left >= 0; left--) {
            now += (long) (latency.applyAsDouble(2000) / 2000);
            search.onAnswer(
                    new Answer(WORK, spread, latency.applyAsDouble(2000), patience, left == 0, false, 1, left, WORK),
                    now);
        }
    }

    private List<Integer> run(double seconds) {
        moves.clear();
        for (long end = now + (long) (seconds * 1e9); now < end; ) {
            int level = search.limit();
            double taken = latency.applyAsDouble(level);
            now += (long) (taken / level);
            search.onAnswer(new Answer(WORK, spread, taken, patience, true, true, level, 0, taken), now);
            if (search.limit() != level) {
                moves.put(now / 1e9, search.limit());
            }
        }
        return List.copyOf(moves.values());
    }

    @ParameterizedTest
    @CsvSource({"100, 0, 119", "100, 1, 143", "2, 0, 4"})
    void theFirstGuessIsTheWorkersWithHeadroom(double upstream, double spreadOfCalls, int guess) {
        workers = upstream;
        spread = spreadOfCalls;
        alarm(false, 0);
        assertThat(search.limit()).isEqualTo(guess);
    }

    @Test
    void aRaiseThatGainsNothingIsUndoneAndTheRestsBetweenRaisesStopGrowing() {
        alarm(false, 0);
        assertThat(run(5)).startsWith(167, 119).containsOnly(167, 119);
        assertThat(run(10)).hasSizeBetween(14, 26);
    }

    @ParameterizedTest
    @CsvSource({"124, 119", "130, 234"})
    void aRaiseIsKeptIfItGainsSixPercent(double more, int next) {
        alarm(false, 0);
        run(3);
        workers = more;
        assertThat(run(3)).startsWith(167, next);
    }

    @Test
    void moreWorkersAreFoundInLeaps() {
        alarm(false, 0);
        run(1);
        workers = 1000;
        assertThat(run(1)).startsWith(167, 334, 668);
    }

    @Test
    void aJumpInLatencyThatLastsCutsTheLimitByHalfAtMost() {
        alarm(false, 0);
        run(0.9);
        workers = 20;
        assertThat(run(5)).startsWith(60);
    }

    @ParameterizedTest
    @CsvSource({"0.06, 100, 200", "0.2, 300, 600", "20, 900, 5000"})
    void anUpstreamThatBatchesGetsMoreInFlightTheMorePatientItsCallersAre(double patienceSeconds, int least, int most) {
        latency = level -> WORK * (1 + level / 100.0);
        patience = patienceSeconds * 1e9;
        alarm(false, 0);
        assertThat(Collections.max(Stream.concat(Stream.of(search.limit()), run(5).stream())
                        .toList()))
                .isBetween(least, most);
    }

    @Test
    void afterAStartInAStormItTrimsAtFixedTimesFromTheAlarm() {
        alarm(true, 1);
        run(5);
        run(12);
        moves.values().removeIf(limit -> limit >= 100);
        assertThat(moves.keySet()).extracting(Double::intValue).containsExactly(8, 11, 15);
    }
}
