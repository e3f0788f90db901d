package io.github.headgate.internal.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class DirectoryCacheTest {

    private static final FoundConsumer NOBODY = FoundConsumer.NOBODY;

    private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 5_000_000_000L);
    private final Map<String, ConsumerProfile> accounts =
            new ConcurrentHashMap<>(Map.of("key", ConsumerProfile.of("acme", "free")));
    private final AtomicInteger calls = new AtomicInteger();
    private volatile Mono<?> delayOrFailure = Mono.empty();

    private final DirectoryCache cache = new DirectoryCache(
            new DirectoryCache.Source(
                    key -> {
                        calls.incrementAndGet();
                        return key.startsWith("hung")
                                ? Mono.never()
                                : delayOrFailure.then(Mono.fromSupplier(() -> accounts.get(key)));
                    },
                    false,
                    Duration.ofMinutes(1),
                    Set.of("free", "paid")),
            1_000_000,
            nanos::get);

    @AfterEach
    void close() {
        cache.close();
    }

    private void pass(long millis) {
        nanos.addAndGet(millis * 1_000_000);
    }

    private CompletableFuture<FoundConsumer> ask(String key, String address) {
        return cache.byKey(key, () -> address);
    }

    private FoundConsumer find(String key) {
        return ask(key, "192.0.2.1").join();
    }

    private List<String> policiesOf(String key) {
        return find(key).settings().policies();
    }

    @Test
    void concurrentLookUpsOfOneKeyShareACallAndLaterOnesNeedNone() {
        Sinks.Empty<Void> answer = Sinks.empty();
        delayOrFailure = answer.asMono();
        List<CompletableFuture<FoundConsumer>> all =
                IntStream.range(0, 100).mapToObj(i -> ask("key", "a" + i)).toList();
        answer.tryEmitEmpty();

        assertThat(all.stream().map(found -> found.join().name())).containsOnly("acme");
        pass(50_000);
        assertThat(ask("key", "a")).isDone();
        assertThat(calls).hasValue(1);
    }

    @Test
    void anUpgradeAndARevokedKeyShowWhenTheCacheRunsOutAndASignUpSooner() {
        assertThat(find("new")).isEqualTo(NOBODY);
        find("key");
        accounts.putAll(Map.of("key", ConsumerProfile.of("acme", "paid"), "new", ConsumerProfile.of("newcomer")));
        pass(5000);
        assertThat(find("new").name()).isEqualTo("newcomer");
        assertThat(policiesOf("key")).containsExactly("free");

        pass(55_000);
        await().untilAsserted(() -> assertThat(policiesOf("key")).containsExactly("paid"));
        accounts.remove("key");
        pass(60_000);
        await().untilAsserted(() -> assertThat(find("key")).isEqualTo(NOBODY));
    }

    @Test
    void aBusyConsumerIsRefreshedWithNoWait() {
        find("key");
        delayOrFailure = Mono.never();
        pass(55_000);

        assertThat(ask("key", "a")).isDone();
        await().until(() -> calls.get() == 2);
    }

    @Test
    void aKnownConsumerOutlastsAnOutageAndAnUnknownKeyIsNeverCalledUnknown() {
        find("key");
        delayOrFailure = Mono.error(new IllegalStateException("password=hush"));
        for (int day = 0; day < 3; day++) {
            pass(86_400_000);
            assertThat(find("key").name()).isEqualTo("acme");
            assertThat(find("other")).isEqualTo(FoundConsumer.FAILED);
        }
        assertThat(cache.statistics().problem()).isEqualTo("java.lang.IllegalStateException");

        delayOrFailure = Mono.empty();
        pass(1000);
        assertThat(find("other")).isEqualTo(NOBODY);
    }

    @Test
    void aHungDirectoryHoldsUpAKnownConsumerOnlyBriefly() {
        find("key");
        delayOrFailure = Mono.never();
        pass(60_000);
        CompletableFuture<FoundConsumer> stranger = ask("other", "a");

        assertThat(find("key").name()).isEqualTo("acme");
        assertThat(ask("key", "a")).isDone();
        assertThat(stranger).isNotDone();
        assertThat(stranger.join()).isEqualTo(FoundConsumer.FAILED);
    }

    @Test
    void anUnknownPolicyIsMalformedAndTheLastGoodAnswerStays() {
        find("key");
        accounts.putAll(
                Map.of("key", ConsumerProfile.of("acme", "piad"), "new", ConsumerProfile.of("newcomer", "piad")));
        pass(60_000);

        assertThat(policiesOf("key")).containsExactly("free");
        assertThat(find("new")).isEqualTo(FoundConsumer.FAILED);
        await().until(() -> cache.statistics().count(DirectoryStatistics.Result.MALFORMED) == 2);
    }

    @Test
    void thousandsOfRealConsumersMayArriveAtOnce() {
        IntStream.range(0, 3000).forEach(i -> accounts.put("key" + i, ConsumerProfile.of("consumer" + i)));

        List<CompletableFuture<FoundConsumer>> all =
                IntStream.range(0, 3000).mapToObj(i -> ask("key" + i, "proxy")).toList();

        assertThat(all.stream().map(CompletableFuture::join)).allMatch(found -> found.name() != null);
    }

    @Test
    void realConsumersBehindOneAddressAreLookedUpSideBySide() {
        delayOrFailure = Mono.delay(Duration.ofMillis(20));
        IntStream.range(0, 500).forEach(i -> accounts.put("key" + i, ConsumerProfile.of("consumer" + i)));

        List<CompletableFuture<FoundConsumer>> all =
                IntStream.range(0, 500).mapToObj(i -> ask("key" + i, "proxy")).toList();

        assertThat(all.stream().map(CompletableFuture::join)).allMatch(found -> found.name() != null);
    }

    @Test
    void aFloodOfSlowLookUpsHoldsUpNeitherANewcomerNorAnUpgrade() {
        find("key");
        accounts.putAll(Map.of("key", ConsumerProfile.of("acme", "paid"), "new", ConsumerProfile.of("newcomer")));
        pass(60_000);
        List<CompletableFuture<FoundConsumer>> flood = IntStream.range(0, DirectoryCalls.MOST_WAITING + 100)
                .mapToObj(i -> ask("hung" + i, "192.0.2.1"))
                .toList();

        assertThat(ask("new", "192.0.2.2").join().name()).isEqualTo("newcomer");
        await().pollDelay(Duration.ZERO).until(() -> policiesOf("key").contains("paid"));
        assertThat(flood.get(0)).isNotDone();
        assertThat(flood.get(flood.size() - 1)).isCompletedWithValue(FoundConsumer.FAILED);
        assertThat(flood.stream().map(CompletableFuture::join)).containsOnly(FoundConsumer.FAILED);
    }

    /** A thousand made-up keys a second, for a minute. */
    @ParameterizedTest
    @CsvSource({"1, 1, 60000, 1", "60000, 1, 60000, 3", "60000, 3, 60000, 20", "60000, 1, 1000, 3"})
    void aFloodNeitherFloodsTheDirectoryNorShutsOutANewConsumer(
            int addresses, int triesOfEachKey, int keys, int mostTriesOfTheNewcomer) {
        find("key");
        for (int i = 0; i < 59_000; i++) {
            pass(1);
            ask("made-up" + i / triesOfEachKey % keys, "flood" + i % addresses).join();
        }
        accounts.put("new", ConsumerProfile.of("newcomer"));

        assertThat(calls.get()).isLessThan(220 + 30 * 60);
        assertThat(find("key").name()).isEqualTo("acme");
        int tries = 1;
        while (find("new").failed() && tries < 100) {
            tries++;
            for (int i = 0; i < 100; i++) {
                pass(1);
                ask("more" + tries + "-" + i / triesOfEachKey, "flood" + i % addresses)
                        .join();
            }
        }
        assertThat(tries).isLessThanOrEqualTo(mostTriesOfTheNewcomer);
    }
}
