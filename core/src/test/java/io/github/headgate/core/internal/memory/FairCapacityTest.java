package io.github.headgate.core.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairCapacityTest {

    private final FairCapacity capacity = new FairCapacity(1000, 2);

    private int takeAll(String holder) {
        int taken = 0;
        while (capacity.tryTake(holder, 1)) {
            taken++;
        }
        return taken;
    }

    @Test
    void oneHolderGetsHalfAndTheNextHalfOfTheRest() {
        assertThat(takeAll("a")).isEqualTo(500);
        assertThat(takeAll("b")).isEqualTo(250);
    }

    @Test
    void largeHoldersLeaveAQuarterToSmallOnes() {
        takeAll("a");
        takeAll("b");

        assertThat(IntStream.range(0, 125).map(i -> takeAll("small " + i))).containsOnly(2);
        assertThat(takeAll("late")).isZero();
        assertThat(capacity.used()).isEqualTo(1000);
    }

    @Test
    void whatIsGivenBackCanBeTakenAgain() {
        takeAll("a");
        takeAll("b");
        capacity.giveBack("a", 100);
        capacity.giveBackAll("b");

        assertThat(capacity.used()).isEqualTo(400);
        assertThat(takeAll("a")).isEqualTo(100);
    }
}
