package io.github.headgate.redis;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** One connection, thrown away when it fails. */
record RedisConnection(StatefulConnection<String, String> lettuce, RedisClusterAsyncCommands<String, String> commands)
        implements AutoCloseable {

    /** One thread at a time queues its command. Lettuce's own lock would park an event loop that met another there. */
    synchronized <T> CompletionStage<T> send(
            Function<RedisClusterAsyncCommands<String, String>, CompletionStage<T>> command) {
        return command.apply(commands);
    }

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
