package io.github.headgate.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.testing.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The counts of processes that overlap in one file. Each saves only when the test says so. */
class SharedFileTest {

    private static final QuotaCalendar MONTHS =
            new QuotaCalendar(CalendarUnit.MONTH, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);

    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final List<UsageFile> files = new CopyOnWriteArrayList<>();

    private final class Counting {
        final UsageFile file = new UsageFile(folder.resolve("usage.db"));
        final LocalUsage counts = new LocalUsage(
                (terms, reached, from, to) -> terms.thresholds().stream()
                        .filter(percent -> reached.credit().countAt(terms.limit(), percent) > from
                                && reached.credit().countAt(terms.limit(), percent) <= to)
                        .forEach(percent -> events.add(terms.key().id() + " " + percent)),
                () -> 1000);
        final FileUsage usage;

        Counting() {
            this("shop");
        }

        Counting(String application) {
            files.add(file);
            usage = new FileUsage(file, counts, application, clock);
        }

        Counting add(String key, long amount) {
            counts.add(terms(key), read(key).period(), amount);
            return this;
        }

        Usage read(String key) {
            return counts.read(terms(key)).join();
        }

        Counting save() {
            usage.save();
            return this;
        }

        Map<String, Long> stored() {
            return usage.history().rowsFrom(0, UsageHistory.Position.START, 100_000).stream()
                    .collect(Collectors.toMap(row -> row.key().id(), row -> row.used(), Long::sum));
        }
    }

    private QuotaTerms terms(String key) {
        return new QuotaTerms(
                new QuotaId("calls", CalendarUnit.MONTH),
                new QuotaKey(key, null, key.startsWith("#")),
                MONTHS,
                10,
                10,
                1,
                1,
                List.of(80, 100),
                clock.instant().getEpochSecond());
    }

    @BeforeEach
    void setTheClock() {
        clock.set("2027-01-15T12:00:00Z");
    }

    @AfterEach
    void close() {
        files.forEach(UsageFile::close);
    }

    @Test
    void eachAddsItsOwnCountsAndLearnsTheOthers() {
        Counting old = new Counting().add("acme", 3).save();
        Counting fresh = new Counting().add("acme", 2);
        old.add("acme", 1).save();

        assertThat(fresh.save().read("acme").used()).isEqualTo(6);
        assertThat(old.save().read("acme").used()).isEqualTo(6);
        assertThat(fresh.save().stored()).isEqualTo(Map.of("acme", 6L));
    }

    @Test
    void everyCountAndEventComesOnceWhileBothCountAndSaveAtOnce() {
        List<Counting> both = startTogether(2);
        Map<String, Long> sent = new ConcurrentHashMap<>();
        List<CompletableFuture<Counting>> savers = IntStream.range(0, 2)
                .mapToObj(i -> inAThread(() -> {
                    CompletableFuture<Counting> requests = inAThread(() -> {
                        new Random(i).ints(3000, 0, 100).mapToObj(n -> "k" + n).forEach(key -> {
                            both.get(i).add(key, 1);
                            if (sent.merge(key, 1L, Long::sum) % 8 == 0 && key.endsWith("0")) {
                                both.get(i).save(); // Or all requests could be over before the first save.
                            }
                        });
                        return both.get(i);
                    });
                    while (!requests.isDone()) {
                        both.get(i).save();
                    }
                    return requests.join().save();
                }))
                .toList();
        savers.forEach(CompletableFuture::join);

        for (Counting one : both) {
            assertThat(one.save().stored()).isEqualTo(sent);
            sent.forEach((key, count) -> assertThat(one.read(key).used()).isEqualTo(count));
        }
        assertThat(events).hasSize(2 * sent.size()).doesNotHaveDuplicates();
    }

    @RepeatedTest(30)
    void processesThatStartTogetherAllHaveTheFile() {
        assertThat(startTogether(4))
                .extracting(one -> one.usage.health().problem())
                .containsOnlyNulls();
    }

    @Test
    void aStartWaitsForAProcessThatIsCreatingTheFileSoThatNoEventComesTwice() throws SQLException {
        CompletableFuture<Counting> starting;
        try (Database creating = new Database(folder.resolve("usage.db"), Duration.ZERO)) {
            creating.run("PRAGMA journal_mode = MEMORY");
            creating.run("BEGIN EXCLUSIVE");
            starting = inAThread(Counting::new);
            assertThat(starting).failsWithin(Duration.ofMillis(500));
        }
        Counting waited = starting.join().add("acme", 8);
        new Counting().add("acme", 8).save();
        waited.save().add("acme", 1).save();

        assertThat(events).containsExactly("acme 80", "acme 100");
    }

    private List<Counting> startTogether(int processes) {
        List<CompletableFuture<Counting>> starting =
                Stream.generate(() -> inAThread(Counting::new)).limit(processes).toList();
        return starting.stream().map(CompletableFuture::join).toList();
    }

    private static CompletableFuture<Counting> inAThread(Supplier<Counting> task) {
        return CompletableFuture.supplyAsync(task, work -> new Thread(work).start());
    }

    @Test
    void aThresholdThatBothPassIsPublishedOnceAndACreditArmsItForBoth() {
        Counting old = new Counting().add("acme", 7).save();
        Counting fresh = new Counting().add("acme", 3);
        old.add("acme", 1).save();
        fresh.save();
        assertThat(events).containsExactly("acme 80", "acme 100");

        Period period = fresh.read("acme").period();
        fresh.usage.adjust(
                List.of(new Adjustment(UsageRow.of(terms("acme"), period, 0, new Credit(11, 0)), "top-up", "")));
        assertThat(old.save().read("acme").credit().amount()).isEqualTo(11);
        old.add("acme", 6).save();
        assertThat(events).containsExactly("acme 80", "acme 100", "acme 80");
    }

    @Test
    void aRefundThatRemovesAMadeUpKeyReachesTheOther() {
        Counting old = new Counting().add("#key", 1).save();
        Counting fresh = new Counting();
        old.add("#key", -1).save();

        assertThat(fresh.save().read("#key").used()).isZero();
        assertThat(fresh.stored()).isEmpty();
    }

    @Test
    void anUnsavedCountStaysInItsPeriodWhenTheOtherHasBegunTheNext() {
        Counting old = new Counting().add("acme", 3);
        clock.set("2027-02-01T00:00:00Z");
        new Counting().add("acme", 2).save();

        assertThat(old.save().read("acme").used()).isEqualTo(2);
        assertThat(old.usage.history().rowsFrom(0, UsageHistory.Position.START, 9))
                .extracting(row -> row.used())
                .containsExactly(3L, 2L);
    }

    @Test
    void oneThatHasMissedMoreChangesThanAreKeptReadsEverything() {
        Counting behind = new Counting().add("k0", 1);
        Counting busy = new Counting();
        IntStream.rangeClosed(0, UsageRows.CHANGES_KEPT).forEach(i -> busy.add("k" + i, 2));
        busy.save();

        assertThat(behind.save().read("k0").used()).isEqualTo(3);
        assertThat(busy.file.<Long>read(database -> database.number("SELECT count(*) FROM usage_changes")))
                .isEqualTo(UsageRows.CHANGES_KEPT);
    }

    @Test
    void aProcessOnFormatOneIsFollowedUntilItLetsGo() throws SQLException, IOException {
        Counting fresh;
        try (FormatOneProcess old = new FormatOneProcess(folder.resolve("usage.db")).count("acme", 4)) {
            fresh = new Counting().add("acme", 2).add("newcomer", 8);
            assertThat(fresh.read("acme").used()).isEqualTo(6);
            assertThat(fresh.usage.health().problem()).contains("locked by another process");
            assertThat(events).containsExactly("newcomer 80");

            old.count("acme", 5);
            await().pollDelay(Duration.ZERO)
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> fresh.save().read("acme").used() == 7);
            old.count("acme", 6);
        }

        assertThat(fresh.save().stored()).isEqualTo(Map.of("acme", 8L, "newcomer", 8L));
        assertThat(fresh.read("acme").used()).isEqualTo(8);
        assertThat(fresh.usage.health().problem()).isNull();
        assertThat(events).hasSize(1);
        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left.map(Path::toString)).noneMatch(name -> name.contains("copy"));
        }
    }

    @Test
    void aStopWaitsForAProcessOnFormatOneThatIsStoppingToo() throws SQLException, InterruptedException {
        FormatOneProcess old = new FormatOneProcess(folder.resolve("usage.db")).count("acme", 4);
        Counting fresh = new Counting().add("acme", 2);
        Thread stopping = new Thread(fresh.usage::close);
        stopping.start();
        stopping.join(300);
        old.close();
        stopping.join();

        assertThat(fresh.stored()).isEqualTo(Map.of("acme", 6L));
    }

    @Test
    void anotherApplicationIsRefusedWhileTheFirstRunsAndIsARenamingOnceItHasStopped() {
        Counting shop = new Counting().add("acme", 3).save();

        assertThatThrownBy(() -> new Counting("blog")).hasMessageContainingAll("spring.application.name", "'shop'");
        assertThat(shop.add("acme", 1).save().usage.health().problem()).isNull();

        shop.file.close();
        assertThat(new Counting("blog").read("acme").used()).isEqualTo(4);
        assertThat(new Counting("blog").usage.health().problem()).isNull();
    }

    @Test
    void aReaderIsNotLockedOutAndDoesNotHoldUpASave() throws SQLException {
        Counting gateway = new Counting().add("acme", 3).save();
        try (Database reader = new Database(gateway.file.path(), Duration.ZERO)) {
            reader.run("BEGIN");
            assertThat(reader.number("SELECT used FROM usage")).isEqualTo(3);

            assertThat(gateway.add("acme", 1).save().stored()).isEqualTo(Map.of("acme", 4L));
        }
    }
}
