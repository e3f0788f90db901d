package io.github.headgate.internal.redis;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** One connection, thrown away when it fails. */
final class RedisConnection implements AutoCloseable {

    private final StatefulConnection<byte[], byte[]> lettuce;
    private final RedisClusterAsyncCommands<byte[], byte[]> commands;
    private volatile boolean sharded;

    RedisConnection(StatefulConnection<byte[], byte[]> lettuce, RedisClusterAsyncCommands<byte[], byte[]> commands) {
        this.lettuce = lettuce;
        this.commands = commands;
        this.sharded = lettuce instanceof StatefulRedisClusterConnection;
    }

    /** One thread at a time queues its command. Lettuce's own lock would park an event loop that met another there. */
    synchronized <T> CompletableFuture<T> send(
            Function<RedisClusterAsyncCommands<byte[], byte[]>, CompletionStage<T>> command) {
        try {
            return command.apply(commands).toCompletableFuture();
        } catch (RuntimeException rejected) {
            return CompletableFuture.failedFuture(rejected);
        }
    }

    /** Whether keys of different slots must not share a call. */
    boolean isSharded() {
        return sharded;
    }

    void markSharded() {
        sharded = true;
    }

    /** Completes once every master of a cluster has answered; a heartbeat alone reaches only one. */
    CompletableFuture<Void> pingMasters() {
        if (!(lettuce instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster)) {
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
