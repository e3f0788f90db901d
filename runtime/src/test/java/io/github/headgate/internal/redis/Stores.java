package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Short ways to a store, and to what it has written. */
final class Stores {
    private static final RedisOptions PATIENT =
            new RedisOptions("headgate", Duration.ofSeconds(5), RedisOptions.OnFailure.DENY);

    private Stores() {}

    static LettuceConnectionFactory connectionTo(RedisServer server) {
        return started(new LettuceConnectionFactory("127.0.0.1", server.port()));
    }

    static LettuceConnectionFactory connectionTo(RedisCluster cluster) {
        return started(new LettuceConnectionFactory(new RedisClusterConfiguration(
                cluster.nodes().stream().map(RedisServer::address).toList())));
    }

    static LettuceConnectionFactory started(LettuceConnectionFactory factory) {
        factory.afterPropertiesSet();
        return factory;
    }

    static RedisStore opened(RedisStore store) {
        store.open(PATIENT, new FleetStore.Listener() {
            @Override
            public void onBackoff(String policy, String service, Duration wait) {}

            @Override
            public void onReset(String policy) {}

            @Override
            public void onRecovery() {}
        });
        return store;
    }

    /** Where a client's budget lies, under the first rule by address of the policy {@code p}. */
    static String keyOf(Client client) {
        String address = client.address();
        return "headgate:v1:p:" + Sha256.hex("[ip];;0").substring(0, 12) + ":{"
                + Sha256.hex("a" + address.length() + ":" + address) + "}";
    }

    /** What the names of a key's usage start with. */
    static String shardOf(String key) {
        return "headgate:usage-v1:{usage-" + Math.floorMod(key.hashCode(), 16) + "}:";
    }

    /** Of a monthly quota. */
    static long usedIn(RedisServer server, String quota, String key) {
        String row = server.cli("HGET", shardOf(key) + "latest", quota + "\tmonth\t" + key);
        return row.isEmpty() ? 0 : Long.parseLong(row.split("\t", -1)[2]);
    }
}
