package io.github.headgate.http.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealthTest {

    private static final String IN_REDIS = "headgate: {limit: 100/1m, store: Redis}";

    private static Gateway start(int redisPort, String more, String headgate) {
        return Gateway.startWith(
                Gateway.Part.REDIS,
                "management.endpoint.health.show-details: always\nspring.data.redis.port: " + redisPort + "\n" + more,
                headgate);
    }

    private static double meter(Gateway gateway, String name) {
        return gateway.context.getBean(MeterRegistry.class).get(name).gauge().value();
    }

    @Test
    void aFleetShowsWhenItsInstancesDifferAndStaysInRotationWhileRedisHangs() {
        try (RedisServer redis = new RedisServer("maxmemory 100mb", "maxmemory-policy volatile-lru");
                Gateway one = start(redis.port(), "", IN_REDIS);
                Gateway other = start(redis.port(), "", IN_REDIS)) {
            assertThat(meter(one, "headgate.configuration")).isEqualTo(meter(other, "headgate.configuration"));
            assertThat(meter(one, "headgate.fleet.differs")).isZero();
            other.reloadHeadgate(IN_REDIS.replace("100", "200"));
            assertThat(meter(one, "headgate.configuration")).isNotEqualTo(meter(other, "headgate.configuration"));
            await().until(() -> meter(one, "headgate.fleet.differs") == 1);

            await().untilAsserted(() ->
                    assertThat(one.endpoint("/reports/dashboard").body()).contains("by volatile-lru"));

            redis.freeze();
            await().until(() -> meter(one, "headgate.redis.up") == 0);
            Reply health = one.get("/actuator/health");
            redis.thaw();

            assertThat(health.status()).isEqualTo(200);
            assertThat(health.json("components/redis")).isNull();
            assertThat(health.json("components/headgate/status")).isEqualTo("UP");
            assertThat(health.json("components/headgate/details/redis/up")).isEqualTo(false);
            assertThat(health.json("components/headgate/details/redis/problem")).isNotNull();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "management.health.redis.enabled: true",
                "management.endpoint.health.group.deep.include: [ping, redis]"
            })
    void anApplicationThatAsksForTheRedisCheckKeepsIt(String property) {
        try (Gateway gateway = start(Ports.free(), property, IN_REDIS)) {
            assertThat(gateway.get("/actuator/health").json("components/redis/status"))
                    .isEqualTo("DOWN");
        }
    }
}
