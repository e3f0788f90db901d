package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.table.QuotaChangeContract;
import io.github.headgate.core.model.RequestModel;
import io.github.headgate.core.rate.EngineContract;
import io.github.headgate.core.rate.EngineModel;
import io.github.headgate.core.rate.StoreUnderTest;
import io.github.headgate.testing.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What the local store promises, Redis promises too. */
@Tag("slow")
class RedisEngineTest {
    private static RedisServer server;
    private static ClockedRedis redis;
    private static ClockedRedis sharded;

    @BeforeAll
    static void start() {
        server = new RedisServer();
        redis = new ClockedRedis(server);
        sharded = new ClockedRedis(server).sharded();
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            redis.close();
            sharded.close();
            server.close();
        }
    }

    @Nested
    class QuotaChanges extends QuotaChangeContract {
        @Override
        protected StoreUnderTest newStore() {
            return redis.emptied();
        }
    }

    @Nested
    class Contract extends EngineContract {
        @Override
        protected StoreUnderTest newStore() {
            return redis.emptied();
        }
    }

    @Nested
    class Requests extends RequestModel {
        private int stores;

        @Override
        protected StoreUnderTest newStore() {
            return (stores++ % 3 == 0 ? sharded : redis).emptied();
        }
    }

    @Nested
    class Model extends EngineModel {
        @Override
        protected StoreUnderTest newStore() {
            return redis.emptied();
        }

        @Override
        protected int seeds() {
            return 25;
        }
    }
}
