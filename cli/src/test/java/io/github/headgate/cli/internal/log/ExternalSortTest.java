package io.github.headgate.cli.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.cli.internal.format.LogEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalSortTest {

    @ParameterizedTest
    @CsvSource({"1, 50", "2000, 50", "20000, 3", "20000, 100000", "100000000, 50"})
    void theOrderIsThatOfAStableSortInMemory(long batchBytes, int disorder) {
        Random random = new Random(batchBytes + disorder);
        List<LogEntry> entries = IntStream.range(0, 3000)
                .mapToObj(i -> new LogEntry(
                        i / 4 + random.nextInt(disorder),
                        "client" + i,
                        i % 2 == 0 ? "" : "zoë",
                        "GET",
                        "/" + "a".repeat(i % 500 == 0 ? 10_000 : i % 90),
                        "",
                        i % 600,
                        List.of("", i % 3 == 0 ? "" : "b")))
                .toList();
        Comparator<LogEntry> byTime = Comparator.comparingLong(LogEntry::time);
        List<LogEntry> sorted = new ArrayList<>();

        try (ExternalSort sort = new ExternalSort(byTime, batchBytes)) {
            entries.forEach(sort::add);
            sort.forEach(sorted::add);
        }

        assertThat(sorted).isEqualTo(entries.stream().sorted(byTime).toList());
    }
}
