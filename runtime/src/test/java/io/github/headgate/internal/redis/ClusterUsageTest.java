package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.internal.usage.UsageStoreContract;
import io.github.headgate.testing.RedisCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class ClusterUsageTest extends UsageStoreContract {

    private static RedisCluster cluster;
    private static LettuceConnectionFactory connection;
    private final RedisStore store = Stores.opened(new RedisStore(() -> connection));
    private boolean flushed;

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
        connection = Stores.connectionTo(cluster);
    }

    @AfterEach
    void closeStore() {
        stores.close();
        store.close();
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            connection.destroy();
            cluster.close();
        }
    }

    @Override
    protected SharedStore sharedStore() {
        return store;
    }

    @Override
    protected void open(QuotaStores fresh, EngineState state) {
        if (!flushed) {
            cluster.nodes().forEach(node -> node.cli("FLUSHALL"));
            flushed = true;
        }
        fresh.openShared(() -> store.lastingUsage(state.sharedUsage(), clock));
    }
}
