package io.github.headgate.redis;

import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.TestCaller;
import io.github.headgate.testing.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BatchingTest {

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    @Test
    void waitingRequestsShareCallsAndAreEachDecidedAllOrNothing() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = started.add(new Instance(
                Stores.connectionTo(server),
                Policy.of("p", RateRule.of(BY_IP, perHour(2)), RateRule.of(List.of(), perHour(41)))));
        long before = server.scriptCalls() - server.calls("zadd");

        server.freeze();
        List<CompletableFuture<Evaluation>> requests = IntStream.range(0, 90)
                .mapToObj(i -> instance.send(TestCaller.at("192.0.2." + i / 3)))
                .toList();
        server.thaw();

        assertThat(IntStream.range(0, 90).filter(i -> requests.get(i).join() instanceof Evaluation.Admitted))
                .containsExactlyElementsOf(IntStream.rangeClosed(0, 60)
                        .filter(i -> i % 3 != 2)
                        .boxed()
                        .toList());
        // Heartbeats, each with one ZADD, go on between the two readings.
        assertThat(server.scriptCalls() - server.calls("zadd") - before).isLessThan(30);
        assertThat(server.calls("get")).isGreaterThanOrEqualTo(180);
    }
}
