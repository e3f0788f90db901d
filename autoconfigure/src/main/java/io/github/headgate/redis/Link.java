package io.github.headgate.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * One connection, made with the application's settings and thrown away when it fails.
 *
 * <p>The application's own connection will not do: it queues commands while Redis is away, replays them afterwards, and
 * waits up to half a minute between attempts. A new client also asks Sentinel or the cluster afresh who the masters are.
 */
record Link(
        LettuceConnectionFactory factory,
        StatefulConnection<String, String> connection,
        RedisClusterAsyncCommands<String, String> commands)
        implements AutoCloseable {

    /** Blocks, for about {@code patience} at each step. */
    static Link connect(LettuceConnectionFactory application, Duration patience) {
        LettuceConnectionFactory factory = new LettuceConnectionFactory(
                servers(application), client(application.getClientConfiguration(), patience));
        try {
            factory.afterPropertiesSet();
            if (factory.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
                StatefulRedisClusterConnection<String, String> connection = cluster.connect();
                return new Link(factory, connection, connection.async());
            }
            StatefulRedisConnection<String, String> connection =
                    ((RedisClient) factory.getRequiredNativeClient()).connect();
            return new Link(factory, connection, connection.async());
        } catch (RuntimeException e) {
            factory.destroy();
            throw e;
        }
    }

    private static RedisConfiguration servers(LettuceConnectionFactory application) {
        return Stream.<RedisConfiguration>of(
                        application.getClusterConfiguration(),
                        application.getSentinelConfiguration(),
                        application.getSocketConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(application::getStandaloneConfiguration);
    }

    private static LettuceClientConfiguration client(LettuceClientConfiguration application, Duration patience) {
        ClientOptions options = application.getClientOptions().orElseGet(ClientOptions::create);
        LettuceClientConfiguration.LettuceClientConfigurationBuilder builder = LettuceClientConfiguration.builder()
                .commandTimeout(patience)
                .clientOptions(options.mutate()
                        .autoReconnect(false)
                        .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                        .timeoutOptions(
                                TimeoutOptions.builder().timeoutCommands(false).build())
                        .socketOptions(options.getSocketOptions()
                                .mutate()
                                .connectTimeout(patience)
                                .build())
                        .build());
        application.getClientResources().ifPresent(builder::clientResources);
        application.getClientName().ifPresent(builder::clientName);
        application.getRedisCredentialsProviderFactory().ifPresent(builder::redisCredentialsProviderFactory);
        if (application.isUseSsl()) {
            LettuceClientConfiguration.LettuceSslClientConfigurationBuilder tls =
                    builder.useSsl().verifyPeer(application.getVerifyMode());
            if (application.isStartTls()) {
                tls.startTls();
            }
        }
        return builder.build();
    }

    /** Keys of different slots cannot share a call. */
    int slotOf(String key) {
        return connection instanceof StatefulRedisClusterConnection ? SlotHash.getSlot(key) : 0;
    }

    /** Completes once every master of a cluster has answered; a heartbeat alone reaches only one. */
    CompletableFuture<Void> pingMasters() {
        if (!(connection instanceof StatefulRedisClusterConnection<String, String> cluster)) {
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
        connection.close();
        factory.destroy();
    }
}
