package io.github.headgate.core.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InstanceLimitersTest {

    private final ManualTicker ticker = new ManualTicker();
    private final InstanceLimiters limiters = new InstanceLimiters(
            AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY), ticker);

    @Test
    void anInstanceIsForgottenOnceItIsNeitherPickedNorBusy() {
        limiters.of("gone");
        limiters.of("streaming").tryAcquire(Call.of(Priority.NORMAL, 0));
        limiters.of("picked");
        ticker.advance(Duration.ofMinutes(6));
        limiters.of("picked");

        limiters.sweep();

        assertThat(limiters.snapshots()).containsOnlyKeys("picked", "streaming");
    }

    @Test
    void instancesBeyondTheBoundShareOneLimiter() {
        IntStream.range(0, 3 * InstanceLimiters.MOST_INSTANCES).forEach(i -> limiters.of("instance-" + i));

        assertThat(limiters.snapshots())
                .hasSize(InstanceLimiters.MOST_INSTANCES + 1)
                .containsKey(InstanceLimiters.OTHERS);
    }
}
