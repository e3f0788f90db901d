package io.github.headgate.redis;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.concurrent.CompletableFuture;

/** One connection, thrown away when it fails. */
record RedisConnection(StatefulConnection<String, String> lettuce, RedisClusterAsyncCommands<String, String> commands)
        implements AutoCloseable {

    boolean isCluster() {
        return lettuce instanceof StatefulRedisClusterConnection;
    }

    /** Completes once every master of a cluster has answered; a heartbeat alone reaches only one. */
    CompletableFuture<Void> pingMasters() {
        if (!(lettuce instanceof StatefulRedisClusterConnection<String, String> cluster)) {
            return CompletableFuture.allOf();
        }
        return CompletableFuture.allOf(cluster.getPartitions().stream()
                .filter(node -> !node.hasNoSlots())
                .map(node -> cluster.getConnectionAsync(
                                node.getUri().getHost(), node.getUri().getPort())
                        .thenCompose(master -> master.async().ping()))
                .toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public void close() {
        lettuce.close();
    }
}
