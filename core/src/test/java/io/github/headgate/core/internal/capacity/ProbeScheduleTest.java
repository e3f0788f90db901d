package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProbeScheduleTest {
    private final ProbeSchedule schedule = new ProbeSchedule();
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
        assertThat(schedule.isDue(20, now)).isTrue();
        experiment(true);
        assertThat(schedule.isDue(10, now)).isFalse();
        assertThat(schedule.isDue(9.9, now)).isTrue();
        schedule.forget();
        assertThat(schedule.isDue(20, now)).isTrue();
    }

    @Test
    void eightCalmWindowsInARowEndAQueue() {
        experiment(true);
        schedule.onCalm(30);
        schedule.onQueue();
        for (int i = 0; i < 7; i++) {
            schedule.onCalm(30);
        }
        assertThat(schedule.knowsQueue()).isTrue();
        schedule.onCalm(30);
        assertThat(schedule.knowsQueue()).isFalse();
    }

    @Test
    void soDoesCalmAtAFarHigherLoad() {
        experiment(true);
        schedule.onCalm(31);
        assertThat(schedule.knowsQueue()).isFalse();
    }

    private void experiment(boolean baselineHeld) {
        schedule.begin(now);
        now += 10;
        schedule.end(baselineHeld, 20, now);
    }

    private void assertRests(long lengths) {
        now += 10 * lengths;
        assertThat(schedule.isDue(20, now - 1)).isFalse();
        assertThat(schedule.isDue(20, now)).isTrue();
    }
}
