package io.github.headgate.redis;

import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Store;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.internal.usage.UsageStoreContract;
import io.github.headgate.testing.RedisCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class ClusterUsageTest extends UsageStoreContract {

    private static RedisCluster cluster;
    private static LettuceConnectionFactory connection;
    private static RedisStore store;
    private boolean flushed;

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
        connection = Stores.connectionTo(cluster);
        store = Stores.opened(new RedisStore(() -> connection));
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            store.close();
            connection.destroy();
            cluster.close();
        }
    }

    @Override
    protected UsageStore open(QuotaStores fresh) {
        if (!flushed) {
            cluster.nodes().forEach(node -> node.cli("FLUSHALL"));
            flushed = true;
        }
        fresh.openShared(StoreExtensions.of(store));
        return fresh.countsIn(Store.REDIS);
    }
}
