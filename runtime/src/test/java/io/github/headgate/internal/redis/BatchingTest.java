package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.testing.RedisServer;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class BatchingTest {

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    @Test
    void waitingRequestsShareCallsAndAreEachDecidedAllOrNothing() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = started.add(new Instance(
                Stores.connectionTo(server), policy("p", rate(BY_IP, perHour(2)), rate(List.of(), perHour(41)))));
        long before = server.scriptCalls() - 2 * server.calls("zadd");

        server.freeze();
        List<CompletableFuture<Boolean>> requests = IntStream.range(0, 90)
                .mapToObj(i -> instance.send(Client.at("192.0.2." + i / 3)))
                .toList();
        server.thaw();

        assertThat(IntStream.range(0, 90).filter(i -> requests.get(i).join()))
                .containsExactlyElementsOf(IntStream.rangeClosed(0, 60)
                        .filter(i -> i % 3 != 2)
                        .boxed()
                        .toList());
        // Heartbeats, each with two scripts and one ZADD, go on between the two readings.
        assertThat(server.scriptCalls() - 2 * server.calls("zadd") - before).isLessThan(30);
        assertThat(server.calls("get")).isGreaterThanOrEqualTo(180);
    }

    @Test
    void whatAnEventLoopReadsInOneGoSharesOneCallHoweverLongThatTakes() throws Exception {
        RedisServer server = started.add(new RedisServer());
        LettuceConnectionFactory factory = Stores.connectionTo(server);
        Instance instance = started.add(Instance.quiet(factory, byIp("p", perHour(2))));
        instance.configure(Duration.ofMillis(300), RedisOptions.OnFailure.DENY);
        EventExecutor loop = new DefaultEventExecutor();
        started.<AutoCloseable>add(
                () -> loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).await());
        long before = server.scriptCalls();

        List<CompletableFuture<Boolean>> requests = loop.submit(() -> {
                    List<CompletableFuture<Boolean>> read = IntStream.range(0, 20)
                            .mapToObj(i -> instance.send(Client.at("192.0.2." + i)))
                            .toList();
                    await().pollDelay(Duration.ofMillis(350)).until(() -> server.scriptCalls() == before);
                    return read;
                })
                .get();

        assertThat(requests).allMatch(CompletableFuture::join);
        assertThat(server.scriptCalls() - before).isOne();
    }
}
