package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_CONSUMER;
import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.dryRun;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.places;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.quota;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.testing.RedisServer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** How the operations of one request, and of the requests that share a call, bear on each other. */
class ExchangeTest {
    private static final Client ACME = Client.named("acme");
    private static final Client OTHER = Client.named("other");

    private static final Policy EVERY_KIND =
            policy("p", rate(BY_CONSUMER, perHour(50)), quota("calls", BY_CONSUMER, 50, null), places(BY_CONSUMER, 2));

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private final RedisServer server = started.add(new RedisServer());

    private Instance instance(Policy... policies) {
        return started.add(new Instance(Stores.connectionTo(server), policies));
    }

    private long spent(String policy) {
        String value = server.cli("GET", server.cli("KEYS", "headgate:v1:" + policy + ":*"));
        return value.isEmpty() ? 0 : Math.round(Double.parseDouble(value.split(" ", -1)[4]));
    }

    @Test
    void aDryRunTakesOnlyWhatItWouldHaveAndBlocksNobody() {
        Policy[] policies = {
            policy("live", rate(BY_CONSUMER, perHour(5))),
            dryRun("tight", rate(BY_CONSUMER, perHour(50)), places(BY_CONSUMER, 2)),
            dryRun("wide", rate(BY_CONSUMER, perHour(50)))
        };

        // Each instance is new, and so knows nothing by which it could decide alone.
        assertThat(Stream.generate(() -> instance(policies).begin(ACME).join().isAdmitted())
                        .limit(6))
                .containsExactly(true, true, true, true, true, false);
        assertThat(Stream.of("live", "tight", "wide").map(this::spent)).containsExactly(5L, 2L, 5L);
    }

    @Test
    void aRequestThatWaitsForItsTurnSpendsItsQuotaOnlyAfterwards() {
        Instance instance = instance(policy(
                "p",
                new RateRule(BY_CONSUMER, List.of(perHour(1)), 1, null, Duration.ofHours(2), Store.REDIS),
                quota("calls", BY_CONSUMER, 50, null)));
        List<Long> delays = new CopyOnWriteArrayList<>();
        Client patient = new Client("192.0.2.1", "acme", (task, delay) -> {
            delays.add(delay);
            return delay == 0 ? CompletableFuture.runAsync(task) : new CompletableFuture<>();
        });
        instance.passes(ACME, 1);
        long writes = server.calls("hset");

        CompletableFuture<Ticket> waiting = instance.begin(patient);

        await().until(() ->
                delays.stream().anyMatch(delay -> delay > Duration.ofMinutes(59).toNanos()));
        assertThat(waiting).isNotDone();
        assertThat(spent("p")).isEqualTo(2);
        assertThat(server.calls("hset")).isEqualTo(writes);
    }

    @Test
    void placesAreSharedAndComeBackWithTheirRequests() {
        Instance one = instance(EVERY_KIND);
        Instance other = instance(EVERY_KIND);
        List<Ticket> running = List.of(one.begin(ACME).join(), other.begin(ACME).join());
        assertThat(one.passes(ACME, 2) + other.passes(ACME, 2)).isZero();

        running.forEach(Instance::finish);

        await().until(() -> server.cli("KEYS", "headgate:holds-v1:*").isEmpty());
        assertThat(one.passes(ACME, 3)).isEqualTo(3);
        assertThat(Stores.usedIn(server, "calls", "acme")).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"LPUSH x", "SET garbage", "SET dead_9_1000;", "SET early_9_99999999999999;"})
    void placesThatNobodyCanHoldAreReplaced(String write) {
        Instance instance = instance(EVERY_KIND);
        Ticket first = instance.begin(ACME).join();
        String key = server.cli("KEYS", "headgate:holds-v1:*");
        server.cli("DEL", key);
        server.cli(write.split(" ", -1)[0], key, write.split(" ", -1)[1].replace('_', ' '));

        assertThat(instance.begin(ACME).join().isAdmitted()).isTrue();

        assertThat(first.isAdmitted()).isTrue();
        assertThat(server.cli("GET", key)).matches("[\\da-f-]{36} 2 \\d{13};");
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "periods"})
    void aShardOfAnotherTypeFailsItsOwnRequestsWholeAndNoOthers(String name) {
        Instance instance = instance(EVERY_KIND);
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        server.cli("SET", Stores.shardOf("acme") + name, "garbage");

        server.freeze();
        List<CompletableFuture<Ticket>> requests = IntStream.range(0, 40)
                .mapToObj(i -> instance.begin(i % 2 == 0 ? ACME : OTHER))
                .toList();
        server.thaw();

        assertThat(requests.stream()
                        .map(CompletableFuture::join)
                        .filter(ticket -> ticket.request().equals(ACME)))
                .allMatch(ticket -> ticket.reason() == Reason.STORE_UNREACHABLE);
        assertThat(requests.stream().map(CompletableFuture::join).filter(Ticket::isAdmitted))
                .hasSize(2);
        assertThat(Stream.of("v1:p", "holds-v1")
                        .map(kind -> server.cli("KEYS", "headgate:" + kind + ":*")
                                .lines()
                                .count()))
                .containsExactly(1L, 1L);
        assertThat(spent("p")).isEqualTo(2);
        assertThat(instance.store.status().failures()).isZero();
    }

    @Test
    void aUserWithoutTheCommandsForQuotasStillSharesBudgetsAndIsToldWhy() {
        Instance instance = instance(EVERY_KIND);
        LastingUsage usage = instance.store.lastingUsage(instance.state.sharedUsage(), Clock.systemUTC());
        server.cli("ACL", "SETUSER", "default", "-hset");

        assertThat(instance.passes(ACME, 4)).isEqualTo(4);

        await().untilAsserted(() -> assertThat(usage.health().problem()).contains("no permissions", "HSET"));
        assertThat(spent("p")).isGreaterThanOrEqualTo(3); // The last is told with the key's next request.
        assertThat(instance.isUp()).isTrue();
        server.cli("ACL", "SETUSER", "default", "+hset");
        await().until(() -> usage.health().equals(new LastingUsage.Health(0, null)));
        assertThat(Stores.usedIn(server, "calls", "acme")).isEqualTo(4);
    }

    @Test
    void anUnreadableCountOrJournalIsReplaced() {
        Instance instance = instance(EVERY_KIND);
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        instance.passes(ACME, 1);
        String journal = server.cli("KEYS", "*:journal:*");
        server.cli("LPUSH", "list", "x");
        server.cli("RENAME", "list", journal);
        server.cli("HSET", Stores.shardOf("acme") + "latest", "calls\tmonth\tacme", "garbage");

        assertThat(instance.passes(ACME, 3)).isEqualTo(3);
        assertThat(Stores.usedIn(server, "calls", "acme")).isEqualTo(3);
        assertThat(Long.parseLong(server.cli("TTL", journal))).isBetween(604_000L, 604_800L);
    }

    @Test
    void aCallThatArrivesAfterItWasGivenUpChangesNothing() {
        Instance instance = instance(EVERY_KIND);
        RedisLink link = instance.store.link;
        RedisConnection connection = link.breaker.connection();
        ScriptCall question = new ScriptCall(link);
        question.keepIn("journal", 7);
        ScriptCall late = new ScriptCall(link);
        late.addHold("held", new Operation.OnHold.Terms(Operation.LIVE, 0, 0, 0, 5, 1), true);
        late.keepIn("journal", 7);

        assertThat(question.send(connection).join()).isEmpty();
        assertThat(late.send(connection).join()).isEmpty();
        assertThat(server.cli("EXISTS", "held")).isEqualTo("0");
    }

    /** Notes what it hears. */
    private record Spend(double amount, List<String> heard) implements Operation.OnBudget {
        @Override
        public Terms terms() {
            return Terms.untested("key", rate(BY_IP, perHour(10)), List.of(amount), Pricing.PLAIN, List.of());
        }

        @Override
        public void onAnswer(Answer answer) {
            heard.add(amount + " after " + Math.round(answer.spent().get(0)));
        }

        @Override
        public void onFailure(boolean mayHaveApplied) {
            heard.add(amount + (mayHaveApplied ? " in doubt" : " not applied"));
        }
    }

    @Test
    void whatIsPostedGoesAheadOfLaterExchangesOrByItselfInTheEnd() {
        LettuceConnectionFactory factory = Stores.connectionTo(server);
        started.<AutoCloseable>add(factory::destroy);
        RedisStore store = started.add(Stores.opened(new RedisStore(() -> factory)));
        List<String> heard = new CopyOnWriteArrayList<>();

        store.post(new Spend(1, heard));
        store.exchange(List.of(new Spend(2, heard))).join();
        store.post(new Spend(4, heard));

        await().untilAsserted(() -> assertThat(heard).containsExactly("1.0 after 0", "2.0 after 1", "4.0 after 3"));
    }

    @Test
    void anOperationHearsWhetherItMayHaveBeenApplied() {
        LettuceConnectionFactory factory = Stores.connectionTo(server);
        started.<AutoCloseable>add(factory::destroy);
        RedisStore store = started.add(
                new RedisStore(() -> factory, LuaScript.load("exchange.lua"), Duration.ZERO, Duration.ofHours(1)));
        List<String> heard = new CopyOnWriteArrayList<>();
        assertThat(store.outage()).isNotNull();
        store.exchange(List.of(new Spend(1, heard))).join();

        Stores.opened(store);
        server.cli("CONFIG", "SET", "maxmemory", "1");
        store.exchange(List.of(new Spend(2, heard))).join();

        store.link.follow(RedisOptions.DEFAULTS);
        server.freeze();
        store.exchange(List.of(new Spend(3, heard))).join();
        server.thaw();

        store.close();
        store.exchange(List.of(new Spend(4, heard))).join();
        assertThat(heard).containsExactly("1.0 not applied", "2.0 not applied", "3.0 in doubt", "4.0 not applied");
    }
}
