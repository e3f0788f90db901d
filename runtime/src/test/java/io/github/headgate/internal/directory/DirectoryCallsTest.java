package io.github.headgate.internal.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class DirectoryCallsTest {

    private static final Mono<ConsumerProfile> FOUND = Mono.just(ConsumerProfile.of("acme"));

    private final DirectoryCalls calls = new DirectoryCalls();
    private final AtomicInteger sent = new AtomicInteger();

    @AfterEach
    void close() {
        calls.close();
    }

    @Test
    void aDirectoryThatFindsConsumersPromptlyIsAskedForMoreAtOnce() {
        lookUp(100, FOUND).join();
        assertThat(lookUp(400, Mono.never())).isNotDone();

        await().until(() -> sent.get() > 100 + DirectoryCalls.AT_ONCE + 50);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneThatThenFindsNobodyOrFailsIsAskedForAsFewAsAtFirst(boolean fails) {
        lookUp(100, FOUND).join();
        lookUp(20, fails ? Mono.error(new IllegalStateException()) : Mono.empty())
                .join();
        assertThat(lookUp(400, Mono.never())).isNotDone();

        await().during(Duration.ofMillis(100)).until(() -> sent.get() == 120 + DirectoryCalls.AT_ONCE);
    }

    @Test
    void thousandsThatEndAtOnceAllGetTheirOutcome() {
        Sinks.Empty<Void> answering = Sinks.empty();
        CompletableFuture<Void> all = lookUp(5000, answering.asMono().then(Mono.empty()));
        answering.tryEmitEmpty();

        assertThat(all).succeedsWithin(Duration.ofSeconds(10));
    }

    private CompletableFuture<Void> lookUp(int times, Mono<ConsumerProfile> answer) {
        CompletableFuture<?>[] outcomes = new CompletableFuture<?>[times];
        for (int holder = 0; holder < times; holder++) {
            CompletableFuture<Boolean> outcome = new CompletableFuture<>();
            outcomes[holder] = outcome;
            calls.run(
                    holder,
                    false,
                    () -> true,
                    () -> answer.doOnSubscribe(started -> sent.incrementAndGet()),
                    (profile, failure) -> outcome.complete(true));
        }
        return CompletableFuture.allOf(outcomes);
    }
}
