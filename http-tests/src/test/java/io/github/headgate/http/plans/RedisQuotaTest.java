package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.spi.QuotaEvent;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RedisQuotaTest extends BillCases {

    private RedisServer redis;

    @Override
    Gateway start() {
        redis = new RedisServer();
        return PlanGateways.start(redis, "");
    }

    @AfterAll
    void stopRedis() {
        if (redis != null) {
            redis.close();
        }
    }

    private static long race(List<Gateway> fleet, int requests) {
        List<CompletableFuture<Reply>> replies = IntStream.range(0, requests)
                .mapToObj(i -> Gateway.begin(fleet.get(i % fleet.size()).request("/live/x", ACME)))
                .toList();
        List<Integer> statuses =
                replies.stream().map(reply -> reply.join().status()).toList();
        assertThat(statuses).isSubsetOf(200, 429);
        return Collections.frequency(statuses, 200);
    }

    @Test
    void threeInstancesAdmitExactlyTheLimitPublishOnceAndShareWhatIsLeftInAnOutage() {
        String policies = yaml(quota(100, "warn-at: [50%]"), "");
        gateway.run(policies);
        try (Gateway second = PlanGateways.start(redis, policies);
                Gateway third = PlanGateways.start(redis, policies)) {
            List<Gateway> fleet = List.of(gateway, second, third);

            assertThat(race(fleet, 300)).isEqualTo(100);
            await().untilAsserted(() -> assertThat(PlanGateways.EVENTS)
                    .extracting(QuotaEvent::percent)
                    .containsExactlyInAnyOrder(50, 100));

            fleet.forEach(each -> each.reload(yaml(quota(130, ""), "redis.timeout: 500ms")));
            await().until(() ->
                    fleet.stream().allMatch(each -> each.endpoint("").number("redis/instances") == 3));
            redis.freeze();
            try {
                assertThat(race(fleet, 90)).isEqualTo(30);
                assertThat(gateway.endpoint("/reports/usage").status()).isEqualTo(503);
            } finally {
                redis.thaw();
            }
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> fleet.stream()
                            .map(each -> each.endpoint(""))
                            .allMatch(state ->
                                    state.json("redis/up").equals(true) && state.number("usage/unsaved") == 0));
            assertThat(gateway.endpoint("/reports/usage").each("usage", "used")).containsExactly(130);
            assertThat(PlanGateways.EVENTS).hasSize(3);
        }
    }
}
