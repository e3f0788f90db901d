package io.github.headgate.core.internal.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopKeysTest {

    private static final long SECOND = 1_000_000_000;
    private static final long START = -77 * SECOND;

    private final TopKeys ranking = new TopKeys();

    @Test
    void aKeyIsCountedOnceItHasEntered() {
        assertThat(ranking.count(1, 1, START)).isFalse();
        ranking.enter(key(1), 1, START);
        ranking.enter(key(1), 2, START);

        assertThat(ranking.count(1, 4, START)).isTrue();
        assertThat(ranking.counts(START)).containsExactly(entry(key(1), 7L));
    }

    @Test
    void aNewcomerDisplacesTheLeastAndRanksWithItsCountWithoutReportingIt() {
        for (int key = 0; key < TopKeys.SIZE; key++) {
            ranking.enter(key(key), key == 5 ? 10 : key == 9 ? 11 : 50, START);
        }

        ranking.enter(key(100), 2, START);
        ranking.enter(key(101), 1, START);

        assertThat(ranking.counts(START))
                .hasSize(TopKeys.SIZE)
                .doesNotContainKeys(key(5), key(9))
                .contains(entry(key(100), 2L), entry(key(101), 1L));
    }

    @Test
    void aKeyIsForgottenAfterFifteenQuietMinutes() {
        ranking.enter(key(1), 1, START);
        ranking.enter(key(2), 1, START);
        ranking.count(2, 1, START + 1);

        assertThat(ranking.counts(START + 900 * SECOND + 1)).containsOnlyKeys(key(2));
    }

    @Test
    void forgottenKeysLeaveTheirPlacesFreeEvenIfNobodyLooks() {
        for (int key = 0; key < TopKeys.SIZE; key++) {
            ranking.enter(key(key), 500, START);
        }
        long later = START + 901 * SECOND;

        ranking.enter(key(100), 1, later);
        assertThat(ranking.count(1, 1, later)).isFalse();
        ranking.enter(key(101), 1, later);
        ranking.enter(key(102), 1, later);

        assertThat(ranking.counts(later)).containsOnlyKeys(key(100), key(101), key(102));
    }

    @Test
    void theFirstThousandOfEachSecondAreExactAndTheRestAreSampled() {
        for (long second = START; second < START + 3 * SECOND; second += SECOND) {
            for (int event = 0; event < 1000; event++) {
                assertThat(ranking.weigh(second + event)).isOne();
                ranking.enter(key(1), 1, second + event);
            }
            long last = second + SECOND - 1;
            int[] weights = IntStream.range(0, 200_000)
                    .map(event -> ranking.weigh(last - 40L * event))
                    .toArray();
            assertThat(IntStream.of(weights).distinct()).containsExactlyInAnyOrder(0, 128);
            assertThat(IntStream.of(weights).sum()).isBetween(190_000, 210_000);
        }
    }

    private static NamedKey key(long fingerprint) {
        return new NamedKey(fingerprint, "key-" + fingerprint, null);
    }
}
