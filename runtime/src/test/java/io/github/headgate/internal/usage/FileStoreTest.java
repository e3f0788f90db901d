package io.github.headgate.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.testing.ManualClock;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileStoreTest {

    private static final OperatorOverride.Id ACME = banOf(new Target.ConsumerName("acme & sons"));
    private static final Duration WEEK = Duration.ofDays(7);

    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private final List<FileStore> stores = new ArrayList<>();

    /** No two have the same ticker, and none is closed before the end, as after a kill. */
    private final class Running {
        final long nanos = Long.MAX_VALUE / 5 * stores.size();
        final OverrideTable table = new OverrideTable(() -> nanos);
        final FileStore store;

        Running() {
            this("shop");
        }

        Running(String application) {
            store = new FileStore(application, clock);
            stores.add(store);
            store.use(store.fileFor(file()), table);
        }

        String set(OperatorOverride.Id id, Duration time) {
            return store.keep(
                    table.set(id, new OperatorOverride.Details(2, "ann", "a b", clock.instant(), false), time));
        }

        Duration leftOf(OperatorOverride.Id id) {
            OperatorOverride override = table.inForce(id);
            return override == null ? null : override.timeLeft(nanos);
        }
    }

    private static OperatorOverride.Id banOf(Target target) {
        return new OperatorOverride.Id(OperatorOverride.Kind.BAN, target);
    }

    private Path file() {
        return folder.resolve("data/usage.db");
    }

    private long rowsOf(String table) {
        try (UsageFile file = new UsageFile(file())) {
            return file.read(database -> database.number("SELECT count(*) FROM " + table));
        }
    }

    @BeforeEach
    void setTheClock() {
        clock.set("2027-01-15T12:00:00Z");
    }

    @AfterEach
    void close() {
        stores.forEach(FileStore::close);
    }

    @Test
    void withNothingToKeepThereIsNoFile() {
        FileStore store = new Running().store;
        store.refresh();
        store.write(Map.of("made-up", StoredAnswers.NONE));
        store.prune();

        assertThat(store.read(List.of("made-up"))).containsExactly(StoredAnswers.NONE);
        assertThat(store.health()).isNull();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void anOverrideEndsByTheWallClockAndThenLeavesTheFile() {
        OperatorOverride.Id boost =
                new OperatorOverride.Id(OperatorOverride.Kind.BOOST, new Target.Network(true, 1L << 61, 0, 48));
        Running first = new Running();
        assertThat(first.set(ACME, WEEK)).isNull();
        first.set(boost, Duration.ofHours(1));

        clock.set("2027-01-15T12:45:00Z");
        Running second = new Running();
        assertThat(second.leftOf(boost)).isEqualTo(Duration.ofMinutes(15));
        assertThat(second.table.inForce(boost).details())
                .isEqualTo(first.table.inForce(boost).details());

        clock.set("2027-01-21T12:00:00Z");
        Running third = new Running();
        assertThat(third.leftOf(ACME)).isEqualTo(Duration.ofDays(1));
        assertThat(third.leftOf(boost)).isNull();
        third.store.prune();
        assertThat(rowsOf("overrides")).isOne();
    }

    @Test
    void twoProcessesLearnEachOthersBansAndAnEarlyEndLastsWhateverTheClockDoes() {
        Running old = new Running();
        Running fresh = new Running();
        old.set(ACME, WEEK);
        fresh.store.refresh();
        assertThat(fresh.leftOf(ACME)).isEqualTo(WEEK);

        fresh.set(ACME, Duration.ZERO);
        old.store.refresh();
        assertThat(old.leftOf(ACME)).isNull();
        clock.set("2027-01-15T11:00:00Z");
        assertThat(new Running().leftOf(ACME)).isNull();
    }

    @Test
    void anotherApplicationInTheFolderHasBansOfItsOwn() {
        new Running().set(ACME, WEEK);

        assertThat(new Running("blog").leftOf(ACME)).isNull();
    }

    @Test
    void aBadFileIsReportedAndTheBanIsSavedOnceItIsGone() throws IOException {
        Files.createDirectories(file().getParent());
        Files.writeString(file(), "not a database");
        Running gateway = new Running();
        assertThat(gateway.store.health().problem()).contains(file().toString(), "damaged");
        assertThat(gateway.set(ACME, WEEK)).contains("damaged");
        assertThat(file()).hasContent("not a database");

        Files.delete(file());
        Programs.until("the ban is saved", () -> {
            gateway.store.refresh();
            return gateway.store.health().problem() == null;
        });
        assertThat(new Running().leftOf(ACME)).isEqualTo(WEEK);
    }

    @Test
    void answersAreBoundedInAgeAndNumber() {
        try (UsageFile file = new UsageFile(file())) {
            FileAnswers answers = new FileAnswers(file, clock);
            answers.write(Map.of("idle", "a", "busy", "b", "revoked", "c"));
            clock.set("2027-01-20T12:00:00Z");
            answers.write(Map.of("busy", "b", "revoked", StoredAnswers.NONE));
            clock.set("2027-02-15T12:00:00Z");
            answers.write(Map.of("new", "d"));
            List<String> ids = List.of("idle", "busy", "revoked", "new");
            assertThat(answers.read(ids)).containsExactly("", "b", "", "d");

            answers.prune(1);
            assertThat(answers.read(ids)).containsExactly("", "", "", "d");
            assertThat(rowsOf("consumers")).isOne();
        }
    }

    /** In a JVM of its own: prints how many bans the file has, or what failed. */
    public static void main(String[] args) {
        OverrideTable table = new OverrideTable(Ticker.system());
        FileStore store = new FileStore("", Clock.systemUTC());
        store.use(store.fileFor(Path.of(args[0])), table);
        String problem = store.health().problem();
        System.out.println(problem != null ? problem : table.inForce().size() + " bans");
    }

    private String runJava(String... flags) {
        return Programs.run(Stream.of(
                        List.of(Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString()),
                        List.of(flags),
                        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                        List.of(
                                "-cp",
                                System.getProperty("java.class.path"),
                                getClass().getName(),
                                file().toString()))
                .flatMap(List::stream)
                .toList());
    }

    /** The rest of a gateway with 128 MB needs about 40. */
    @Test
    void theMostBansLoadIn80Megabytes() {
        try (UsageFile file = new UsageFile(file())) {
            file.write(database ->
                    database.number("""
                    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
                    INSERT INTO overrides SELECT i, '', ?2, ?2,
                      format('1 BAN address 10.%d.%d.%d 1.0 0 ann on+the+list', i >> 16, (i >> 8) & 255, i & 255) FROM n
                    """, OverrideTable.MOST_OVERRIDES, System.currentTimeMillis() + WEEK.toMillis()));
        }

        assertThat(runJava("-Xmx80m")).endsWith("200000 bans");
    }

    @Test
    void withNoTemporaryFolderTheNativeLibraryIsUnpackedBesideTheFile() throws IOException {
        Files.createDirectories(file().getParent());
        Files.createFile(file());

        assertThat(runJava("-Djava.io.tmpdir=" + folder.resolve("absent"))).endsWith("0 bans");
        assertThat(file().getParent()).isDirectoryNotContaining("glob:**/sqlite-*");
    }

    @Test
    void aNativeLibraryThatCannotBeUnpackedIsNamedAsTheCause() throws IOException {
        Files.createDirectories(file().getParent());
        Files.createFile(file());

        assertThat(runJava("-Dorg.sqlite.tmpdir=" + folder.resolve("absent"), "-Djava.library.path="))
                .contains("absent: SQLite's native library cannot be unpacked", "-Dorg.sqlite.tmpdir=FOLDER")
                .doesNotContain("usage.db", "usage.file");
    }
}
