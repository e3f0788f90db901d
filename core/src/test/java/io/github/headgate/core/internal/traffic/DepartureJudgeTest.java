package io.github.headgate.core.internal.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Priority;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DepartureJudgeTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;

    private final DepartureJudge judge = new DepartureJudge();

    @Test
    void aDepartureCountsOnlyWellPastItsEndpointsUsualLatency() {
        assertThat(judge.isEvidence(call(1, 1), 10 * SECOND, 0)).isFalse();
        judge.onSuccess(call(1, 1), 100 * MILLI, 0);
        judge.onSuccess(call(1, 2), 20 * SECOND, 0);
        assertThat(judge.isEvidence(call(1, 1), 150 * MILLI, 0)).isFalse();
        assertThat(judge.isEvidence(call(1, 1), 2 * SECOND, 0)).isTrue();
        assertThat(judge.isEvidence(call(1, 2), 2 * SECOND, 0)).isFalse();
    }

    @Test
    void oneClientsDeparturesDoNotCountWhileOthersAreServed() {
        for (long now = 0; now < 100 * SECOND; now += SECOND) {
            judge.onSuccess(call(2, 1), 100 * MILLI, now);
            judge.onSuccess(call(1, 1), 100 * MILLI, now);
            assertThat(judge.isEvidence(call(1, 1), 2 * SECOND, now)).isFalse();
        }
    }

    @Test
    void theDeparturesOfSeveralClientsCount() {
        judge.onSuccess(call(9, 1), 100 * MILLI, 0);
        assertThat(LongStream.of(1, 2, 3, 3).mapToObj(client -> judge.isEvidence(call(client, 1), 2 * SECOND, 0)))
                .containsExactly(false, true, true, false);
    }

    @Test
    void slowAnswersDoNotBecomeUsualWhileCallersLeave() {
        judge.onSuccess(call(1, 1), 100 * MILLI, 0);
        for (long now = 0; now < 1000 * SECOND; now += SECOND) {
            assertThat(judge.isEvidence(call(1, 1), 2 * SECOND, now)).isTrue();
            judge.onSuccess(call(1, 1), 1900 * MILLI, now);
        }
    }

    private static Call call(long client, long endpoint) {
        return new Call(Priority.NORMAL, 0, client, () -> "", new Endpoint(endpoint, "shop", "GET"), 0, 0, 0);
    }
}
