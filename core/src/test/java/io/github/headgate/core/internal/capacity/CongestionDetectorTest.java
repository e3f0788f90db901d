package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls usually take 100 units of time. */
class CongestionDetectorTest {

    private final CongestionDetector detector = new CongestionDetector();

    private List<CongestionDetector.Entry> send(int calls, long now) {
        return Stream.generate(() -> detector.onSent(100, now)).limit(calls).toList();
    }

    private static void end(List<CongestionDetector.Entry> calls, boolean success, boolean prompt, long now) {
        calls.forEach(call -> {
            call.onAnswer(success, prompt, !success);
            call.onEnd(now);
        });
    }

    @Test
    void twelveCallsThatAreAFifthOverdueArePiledUp() {
        send(11, 0);
        assertThat(detector.isCongested(0, 1000)).isFalse();

        CongestionDetector other = new CongestionDetector();
        IntStream.range(0, 12).forEach(call -> other.onSent(100, 0));
        assertThat(other.isCongested(0, 119)).isFalse();
        assertThat(other.isCongested(0, 121)).isTrue();
        assertThat(other.isCongested(10_000, 121)).isFalse();
    }

    @Test
    void losingAFifthOfTheCallsIsCongestionWithNoPile() {
        end(send(7, 0), false, false, 10);
        assertThat(detector.isCongested(1e9, 10)).isFalse();
        end(send(3, 10), false, false, 20);
        assertThat(detector.isCongested(1e9, 20)).isTrue();
    }

    /** Of each hundred calls, so many are hits, and so many of the misses are answered, the oldest or the newest first. */
    private boolean isCongestedWith(int hits, int answered, boolean inTurn) {
        Deque<CongestionDetector.Entry> misses = new ArrayDeque<>();
        for (int call = 0; call < 20_000; call++) {
            CongestionDetector.Entry entry = detector.onSent(100, call);
            int place = call * 37 % 100;
            if (place < hits) {
                end(List.of(entry), true, true, call);
            } else {
                misses.add(entry);
            }
            if (place >= 100 - answered) {
                end(List.of(inTurn ? misses.removeFirst() : misses.removeLast()), true, false, call);
            }
        }
        return detector.isCongested(0, 20_000);
    }

    @ParameterizedTest
    @CsvSource({"20, 24, true, true", "20, 18, true, false", "20, 24, false, false"})
    void besideHitsALimitMustServeAFifthMoreAndOnlyAnswersInTurnShowAQueue(
            int hits, int answered, boolean inTurn, boolean congested) {
        assertThat(isCongestedWith(hits, answered, inTurn)).isEqualTo(congested);
        assertThat(detector.isBypassed(20_000)).isEqualTo(!congested);
    }

    @Test
    void aBurstOfMissesDoesNotShowThatTheHitsHaveStopped() {
        isCongestedWith(20, 0, true);
        send(1000, 20_000);
        assertThat(detector.isCongested(0, 20_001)).isFalse();
        assertThat(detector.isCongested(0, 20_100)).isTrue();
    }
}
