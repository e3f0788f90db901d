package io.github.headgate.http.operator;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Time;
import io.github.headgate.testing.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class RedisOverridesTest extends OverrideCases {

    private static RedisServer redis;
    private static Gateway gateway;

    @BeforeAll
    static void start() {

        redis = new RedisServer();
        gateway = OperatorGateways.onRedis(redis, "", Time.class);
    }

    @AfterAll
    static void stop() {
        if (gateway != null) {
            gateway.close();
            redis.close();
        }
    }

    @Override
    Gateway gateway() {
        return gateway;
    }
}
