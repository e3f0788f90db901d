package io.github.headgate.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.internal.settings.UsageOptions;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OutboxTest {

    private static final QuotaCalendar MONTHS =
            new QuotaCalendar(CalendarUnit.MONTH, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);
    private static final long START = Instant.parse("2027-01-02T00:00:00Z").getEpochSecond();

    private final Outbox outbox = new Outbox("p", 4);
    private final UsageFile file = new UsageFile(Programs.scratchFile("usage.db", ""));
    private final FileUsage usage =
            new FileUsage(file, new LocalUsage((terms, reached, from, to) -> {}, () -> 1), "", Clock.systemUTC());
    private final OpenStore store = new OpenStore(usage, new Sessions(usage.notes(), "p", Clock.systemUTC()));

    @AfterEach
    void closeFile() {
        file.close();
    }

    private void bill(String key, int hour, long settled, long provisional) {
        QuotaTerms terms = new QuotaTerms(
                new QuotaId("calls", CalendarUnit.MONTH),
                new QuotaKey(key, null, false),
                MONTHS,
                9,
                9,
                1,
                1,
                List.of(),
                START + hour * 3600L);
        outbox.onBilled(terms, terms.key(), MONTHS.periodAt(terms.time()), settled, provisional);
    }

    private List<UsageEvent> sealAll() {
        return outbox.seal(outbox.due(false));
    }

    private List<Long> storedAmounts() {
        store.sessions().beat(START);
        outbox.saveTo(store, START);
        return usage.notes().list("event ", "event ", 99).values().stream()
                .map(text -> UsageEvent.parse("", text).amount())
                .toList();
    }

    @Test
    void anEventGrowsUntilItIsSentAndNeverAfterwards() {
        bill("acme", 0, 1, 0);
        bill("acme", 0, 2, 0);
        List<UsageEvent> sent = sealAll();
        bill("acme", 0, 4, 0);

        assertThat(sealAll())
                .startsWith(sent.get(0))
                .extracting(UsageEvent::amount)
                .containsExactly(3L, 4L);
    }

    @Test
    void hoursStayApartUpToTheBoundAndThenMergeWithinTheirPeriod() {
        IntStream.range(0, 10).forEach(hour -> bill("acme", hour, 1, 0));
        bill("acme", 31 * 24, 1, 0);

        assertThat(sealAll()).extracting(UsageEvent::amount).containsExactly(1L, 1L, 1L, 7L, 1L);
    }

    @Test
    void anOpenStreamIsStoredForACrashButSentOnlyAsItIsSettled() {
        bill("acme", 0, 0, 50);
        assertThat(sealAll()).isEmpty();
        assertThat(storedAmounts()).containsExactly(50L);

        bill("acme", 0, 45, -50);

        assertThat(storedAmounts()).containsExactly(45L);
        outbox.onAnswer(sealAll(), true);
        assertThat(storedAmounts()).isEmpty();
    }

    @Test
    void whatDoesNotFitInMemoryWaitsInTheStoreAndComesBack() {
        IntStream.range(0, 20).forEach(key -> bill("key" + key, 0, 1, 0));
        sealAll();
        assertThat(storedAmounts()).hasSize(20);
        assertThat(outbox.due(false)).hasSize(4);

        Set<UsageEvent> sent = new HashSet<>();
        for (int round = 0; round < 20; round++) {
            outbox.adoptFrom(store);
            List<UsageEvent> batch = sealAll();
            sent.addAll(batch);
            outbox.onAnswer(batch, true);
            storedAmounts();
        }

        assertThat(sent).hasSize(20);
        assertThat(outbox.size()).isZero();
    }

    @Test
    void oneEventThatTheReceiverRefusesHoldsBackNoOther() throws IOException, InterruptedException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(
                    new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8).contains("key13,")
                            ? 400
                            : 204,
                    -1);
            exchange.close();
        });
        server.start();
        try {
            EventSender sender =
                    new EventSender(outbox, event -> event.toString().getBytes(StandardCharsets.UTF_8));
            URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            IntStream.range(0, 250).forEach(key -> bill("key" + key, 0, 1, 0));
            for (int round = 0; round < 20; round++) {
                sender.sendAll(new UsageOptions.Events(url, Map.of(), Duration.ZERO), Duration.ofMinutes(1));
            }

            assertThat(outbox.seal(outbox.due(true)))
                    .extracting(UsageEvent::key)
                    .containsExactly("key13");
            assertThat(sender.problem()).isEqualTo("it answers 400");
        } finally {
            server.stop(0);
        }
    }
}
