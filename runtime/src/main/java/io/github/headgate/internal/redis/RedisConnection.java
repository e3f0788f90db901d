package io.github.headgate.internal.redis;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** One connection, thrown away when it fails. */
final class RedisConnection implements AutoCloseable {

    private final StatefulConnection<byte[], byte[]> lettuce;
    private final RedisClusterAsyncCommands<byte[], byte[]> commands;
    private final CompletableFuture<Throwable> broken = new CompletableFuture<>();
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
            return watch(command.apply(commands).toCompletableFuture());
        } catch (RuntimeException rejected) {
            return watch(CompletableFuture.failedFuture(rejected));
        }
    }

    /** Gives a copy, which fails only after the connection is known to be broken, and with Lettuce's error unwrapped. */
    private <T> CompletableFuture<T> watch(CompletableFuture<T> command) {
        CompletableFuture<T> watched = new CompletableFuture<>();
        var unused = command.whenComplete((reply, error) -> {
            if (error == null) {
                watched.complete(reply);
                return;
            }
            if (Failure.of(error).needsNewConnection()) {
                broken.complete(error);
            }
            watched.completeExceptionally(error);
        });
        return watched;
    }

    /** Whether a command has found it closed, or on a cluster out of date. It never mends. */
    boolean isBroken() {
        return broken.isDone();
    }

    /** The action gets the first error, and must be quick. */
    void whenBroken(Consumer<Throwable> action) {
        var unused = broken.thenAccept(action);
    }

    /** Whether keys of different slots must not share a call. */
    boolean isSharded() {
        return sharded;
    }

    void markSharded() {
        sharded = true;
    }

    /** Completes once every master of a cluster has answered; a heartbeat alone reaches only one. */
    CompletableFuture<?> pingMasters() {
        return watch(onNodes(node -> !node.hasNoSlots(), RedisClusterAsyncCommands::ping));
    }

    /**
     * Lettuce connects to a cluster's node on first use, and rejects commands for it until then. A master with no slots
     * may be about to get one, but is no loss if it is down.
     */
    CompletableFuture<Void> connectToMasters() {
        CompletableFuture<?> empty = onNodes(
                node -> node.hasNoSlots() && node.isConnected() && node.is(RedisClusterNode.NodeFlag.UPSTREAM),
                RedisClusterAsyncCommands::ping);
        return CompletableFuture.allOf(pingMasters(), empty.exceptionally(down -> null));
    }

    /** What each master says to {@code INFO memory}. */
    CompletableFuture<List<String>> memoryInfo() {
        return lettuce instanceof StatefulRedisClusterConnection
                ? onNodes(node -> !node.hasNoSlots(), master -> master.info("memory"))
                : send(master -> master.info("memory")).thenApply(List::of);
    }

    /** Does nothing unless this is a cluster. */
    private CompletableFuture<List<String>> onNodes(
            Predicate<RedisClusterNode> chosen,
            Function<RedisClusterAsyncCommands<byte[], byte[]>, CompletionStage<String>> command) {
        if (!(lettuce instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster)) {
            return CompletableFuture.completedFuture(List.of());
        }
        List<CompletableFuture<String>> replies = cluster.getPartitions().stream()
                .filter(chosen)
                .map(node -> cluster.getConnectionAsync(
                                node.getUri().getHost(), node.getUri().getPort())
                        .thenCompose(connection -> command.apply(connection.async())))
                .toList();
        return CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> replies.stream().map(CompletableFuture::join).toList());
    }

    @Override
    public void close() {
        lettuce.close();
    }
}
