package io.github.headgate.core.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OpenAddressedMapTest {

    @Test
    void itAgreesWithAMapAndKeepsItsLoadInBounds() {
        for (int seed = 0; seed < 5; seed++) {
            Random random = new Random(seed);
            OpenAddressedMap slots = new OpenAddressedMap(2);
            List<Long> keys = new ArrayList<>();
            for (int step = 0; step < 1200; step++) {
                if (keys.isEmpty() || random.nextInt(5) < (step < 500 ? 4 : 1)) {
                    long key = random.nextLong() | 1;
                    slots.setCell(slots.add(key, 7), 1, ~key);
                    keys.add(key);
                } else {
                    long key = keys.remove(random.nextInt(keys.size()));
                    slots.remove(slots.find(key));
                    assertThat(slots.find(key)).isEqualTo(OpenAddressedMap.ABSENT);
                }
                if (slots.isCrowded() || step % 50 == 0) {
                    slots.fit();
                    assertThat((double) slots.size()).isBetween(0.15 * slots.capacity() - 1, 0.6 * slots.capacity());
                }
                assertThat(slots.size()).isEqualTo(keys.size());
                assertThat(keys)
                        .allMatch(key -> slots.cell(slots.find(key), 0) == 7 && slots.cell(slots.find(key), 1) == ~key);
            }
        }
    }

    @Test
    void theLowHalfOfAKeySpreadsItOverTheWholeArray() {
        OpenAddressedMap slots = new OpenAddressedMap(1);

        assertThat(LongStream.range(0, 4).mapToInt(quarter -> slots.home((-1L << 32) + (quarter << 30) + 1)))
                .containsExactly(0, 2, 4, 6);
    }
}
