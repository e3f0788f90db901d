package io.github.headgate.internal.logging;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RefusedKey;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentRefusalsTest {

    private final RecentRefusals recent = new RecentRefusals();

    private String refuse(String consumer, long millis) {
        return recent.add(
                new RecentRefusals.Cause(
                        Reason.OVER_RATE, 429, "p", new RefusedKey("p", consumer, null), consumer, "192.0.2.1"),
                "trace" + millis,
                millis);
    }

    @Test
    void aFloodPushesOutNoOtherClientAndEachOfItsIdsIsFound() {
        String ann = refuse("ann", 1);
        List<String> flood = IntStream.range(0, 50_000)
                .mapToObj(i -> refuse("bot", 1000 + i / 100))
                .toList();

        assertThat(Set.copyOf(flood)).hasSameSizeAs(flood);
        assertThat(recent.find(ann).orElseThrow().traceId()).isEqualTo("trace1");
        assertThat(recent.find(flood.get(250)).orElseThrow())
                .extracting(
                        RecentRefusals.Refused::time,
                        refused -> refused.cause().consumer(),
                        RecentRefusals.Refused::alike)
                .containsExactly(Instant.ofEpochMilli(1002), "bot", 50_000L);
        assertThat(recent.latest()).extracting(RecentRefusals.Refused::id).containsExactly(flood.get(49_999), ann);
    }

    @Test
    void theOldestClientsAreForgotten() {
        List<String> ids =
                IntStream.range(0, 2001).mapToObj(i -> refuse("client" + i, i)).toList();

        assertThat(recent.latest()).hasSize(2000);
        assertThat(recent.find(ids.get(0))).isEmpty();
        assertThat(recent.find(ids.get(1))).isPresent();
    }
}
