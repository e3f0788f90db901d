package io.github.headgate.core.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeyMemoryShareTest {

    private final FairCapacity heap = new FairCapacity(1_000_000, 1000);
    private final KeyMemory flooded = new KeyMemory(heap);
    private final KeyMemory other = new KeyMemory(heap);

    @Test
    void aFloodedTableLeavesRoomForAnotherAndGivesBackWhatItNoLongerNeeds() {
        assertThat(flooded.allows(480_000)).isTrue();
        assertThat(flooded.allows(520_000)).isFalse();
        assertThat(other.allows(240_000)).isTrue();
        assertThat(other.allows(400_000)).isFalse();

        flooded.shrinkTo(0);

        assertThat(other.allows(400_000)).isTrue();
    }
}
