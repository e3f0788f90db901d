package io.github.headgate.cli.internal.replay;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.convert.DurationStyle;

/**
 * Divides the time of the logs into slots of a round length.
 *
 * @param start of the first slot, in nanoseconds since 1970
 */
public record Timeline(long start, Duration slot, int slots) {

    private static final int MOST_SLOTS = 120;

    private static final List<Duration> ROUND = Stream.of(
                    "1s", "2s", "5s", "10s", "30s", "1m", "2m", "5m", "10m", "30m", "1h", "2h", "6h", "12h", "1d", "7d",
                    "30d", "1000d")
            .map(DurationStyle.SIMPLE::parse)
            .toList();

    static Timeline spanning(long first, long last) {
        return ROUND.stream()
                .map(slot -> {
                    long start = first - first % slot.toNanos();
                    return new Timeline(
                            start, slot, (int) Math.min(MOST_SLOTS + 1, (last - start) / slot.toNanos() + 1));
                })
                .filter(timeline -> timeline.slots() <= MOST_SLOTS)
                .findFirst()
                .orElseThrow();
    }

    int slotOf(long time) {
        return (int) ((time - start) / slot.toNanos());
    }

    public long startOf(int index) {
        return start + index * slot.toNanos();
    }
}
