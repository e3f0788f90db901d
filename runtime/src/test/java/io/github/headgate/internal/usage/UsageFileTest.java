package io.github.headgate.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.spi.QuotaEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UsageFileTest extends UsageStoreContract {

    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("new folder?/usage#1.db");
    }

    @Override
    protected SharedStore sharedStore() {
        return null;
    }

    @Override
    protected void open(QuotaStores fresh, EngineState state) {
        fresh.openFile(file(), state.localUsage());
    }

    private static void execute(Path database, String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database.toUri());
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    private void assertRefusedAndUntouched(String advice) throws IOException {
        byte[] before = Files.readAllBytes(file());

        assertThatThrownBy(this::restart)
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContainingAll("headgate.usage.file", file().toString(), advice);
        assertThat(Files.readAllBytes(file())).isEqualTo(before);
    }

    @Test
    void aNewerFileIsRefused() throws IOException, SQLException {
        stores.close();
        execute(file(), "PRAGMA user_version = 4");

        assertRefusedAndUntouched("A newer Headgate");
    }

    @Test
    void anotherProgramsDatabaseIsRefused() throws IOException, SQLException {
        stores.close();
        Files.delete(file());
        execute(file(), "CREATE TABLE orders (id)");

        assertRefusedAndUntouched("not a usage file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "consumer,used\nacme,12\n"})
    void aFileOfAnotherKindIsRefused(String text) throws IOException {
        stores.close();
        Files.writeString(file(), text);

        assertRefusedAndUntouched("usage file");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDamagedFileIsRefused(boolean cutShort) throws IOException {
        IntStream.range(0, 2000).forEach(i -> admitted(1, claim("consumer" + i, 10)));
        stores.close();
        byte[] bytes = Files.readAllBytes(file());
        Arrays.fill(bytes, 16_384, cutShort ? 16_384 : 24_576, (byte) 7);
        Files.write(file(), cutShort ? Arrays.copyOf(bytes, bytes.length / 2) : bytes);

        assertRefusedAndUntouched("damaged");
    }

    @Test
    void aFolderIsRefused() {
        assertThatThrownBy(() -> new UsageRows(new UsageFile(folder)).lastChange())
                .hasMessageContaining("cannot be written");
    }

    @Test
    void formatOneOpens() throws IOException, SQLException {
        stores.close();
        Files.delete(file());
        new FormatOneProcess(file()).count("acme", 8).close();
        restart();

        assertThat(admitted(5, claim("acme", 10))).isEqualTo(2);
        stores.drainEvents();
        assertThat(events).extracting(QuotaEvent::percent).containsExactly(100);
    }

    @Test
    void whenTheDiskIsFullCountingGoesOnAndIsSavedLater() {
        stores.close();
        startCounting();
        try (UsageFile file = new UsageFile(file());
                FileUsage usage = new FileUsage(file, state.localUsage(), "shop", clock)) {
            file.read(database -> database.number("PRAGMA max_page_count = 3"));
            IntStream.range(0, 2000).forEach(i -> admitted(1, claim("consumer" + i, 10)));
            usage.save();
            assertThat(usage.health().problem()).contains("disk is full");
            assertThat(usage.health().unsaved()).isEqualTo(2000);
            assertThat(admitted(20, claim("consumer7", 10))).isEqualTo(9);

            file.read(database -> database.number("PRAGMA max_page_count = 100000"));
            usage.save();
            assertThat(usage.health()).isEqualTo(new LastingUsage.Health(0, null));
        }
        restart();
        assertThat(report(null).stream().mapToLong(Line::used).sum()).isEqualTo(2009);
    }
}
