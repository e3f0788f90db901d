package io.github.headgate.core.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AgendaTest {
    private final Agenda agenda = new Agenda();
    private long now = 1000;

    @Test
    void theRestDoublesWhileTheBaselineHolds() {
        for (int rest : new int[] {8, 16, 32, 48, 48}) {
            experiment(true);
            assertRests(rest);
        }
        experiment(false);
        assertRests(8);
    }

    @Test
    void anUnexplainedQueueIsTestedAtOnce() {
        assertThat(agenda.isDue(20, now)).isTrue();
        experiment(true);
        assertThat(agenda.isDue(10, now)).isFalse();
        assertThat(agenda.isDue(9.9, now)).isTrue();
        agenda.forget();
        assertThat(agenda.isDue(20, now)).isTrue();
    }

    @Test
    void eightCalmWindowsInARowEndAQueue() {
        experiment(true);
        agenda.onCalm(30);
        agenda.onQueue();
        for (int i = 0; i < 7; i++) {
            agenda.onCalm(30);
        }
        assertThat(agenda.knowsQueue()).isTrue();
        agenda.onCalm(30);
        assertThat(agenda.knowsQueue()).isFalse();
    }

    @Test
    void soDoesCalmAtAFarHigherLoad() {
        experiment(true);
        agenda.onCalm(31);
        assertThat(agenda.knowsQueue()).isFalse();
    }

    private void experiment(boolean baselineHeld) {
        agenda.begin(now);
        now += 10;
        agenda.end(baselineHeld, 20, now);
    }

    private void assertRests(long lengths) {
        now += 10 * lengths;
        assertThat(agenda.isDue(20, now - 1)).isFalse();
        assertThat(agenda.isDue(20, now)).isTrue();
    }
}
