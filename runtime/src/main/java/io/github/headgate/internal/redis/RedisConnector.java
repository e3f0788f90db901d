package io.github.headgate.internal.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Makes connections with the application's settings.
 *
 * <p>The application's own connection will not do: it queues commands while Redis is away, replays them afterwards, and
 * waits up to half a minute between attempts.
 */
final class RedisConnector implements AutoCloseable {

    private final LettuceConnectionFactory application;
    private final Duration connectTimeout;

    /** It outlives the connections, because Lettuce stops its event loops with their last client. */
    private final LettuceConnectionFactory own;

    /** The {@code masterreplica} nodes that have been seen. */
    private final Set<RedisURI> nodes = new LinkedHashSet<>();

    private boolean mayHaveNodes;

    RedisConnector(LettuceConnectionFactory application, Duration connectTimeout) {
        this.application = application;
        this.connectTimeout = connectTimeout;
        mayHaveNodes = ReplicatedNodes.mayExistIn(application);
        own = new LettuceConnectionFactory(
                servers(application), client(application.getClientConfiguration(), connectTimeout));
        own.afterPropertiesSet();
    }

    /** Asks Sentinel, the cluster or the nodes afresh who the masters are. Blocks. */
    RedisConnection connect() {
        if (own.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            StatefulRedisClusterConnection<byte[], byte[]> connection = cluster.connect(ByteArrayCodec.INSTANCE);
            return new RedisConnection(connection, connection.async());
        }
        StatefulRedisConnection<byte[], byte[]> connection = connect((RedisClient) own.getRequiredNativeClient());
        return new RedisConnection(connection, connection.async());
    }

    private StatefulRedisConnection<byte[], byte[]> connect(RedisClient client) {
        if (!nodes.isEmpty()) {
            try {
                return connectToMaster(client);
            } catch (RedisException noMaster) {
                // It may be a node that was down when the application was last asked.
            }
        }
        if (mayHaveNodes) {
            for (RedisURI node : ReplicatedNodes.of(application)) {
                nodes.add(RedisURI.builder(node).withTimeout(connectTimeout).build());
            }
            mayHaveNodes = !nodes.isEmpty();
        }
        return mayHaveNodes ? connectToMaster(client) : client.connect(ByteArrayCodec.INSTANCE);
    }

    private StatefulRedisConnection<byte[], byte[]> connectToMaster(RedisClient client) {
        RedisException problem = new RedisException("None of the masterreplica nodes is a master");
        for (RedisURI node : nodes) {
            try {
                if (isMaster(client, node)) {
                    return client.connect(ByteArrayCodec.INSTANCE, node);
                }
            } catch (RedisException unreachable) {
                problem = unreachable;
            }
        }
        throw problem;
    }

    private static boolean isMaster(RedisClient client, RedisURI node) {
        try (StatefulRedisConnection<String, String> connection = client.connect(node)) {
            return "master".equals(connection.sync().role().get(0));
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

    private static LettuceClientConfiguration client(LettuceClientConfiguration application, Duration connectTimeout) {
        ClientOptions options = application.getClientOptions().orElseGet(ClientOptions::create);
        LettuceClientConfiguration.LettuceClientConfigurationBuilder builder = LettuceClientConfiguration.builder()
                .commandTimeout(connectTimeout)
                .clientOptions(options.mutate()
                        .autoReconnect(false)
                        .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                        .timeoutOptions(
                                TimeoutOptions.builder().timeoutCommands(false).build())
                        .socketOptions(options.getSocketOptions()
                                .mutate()
                                .connectTimeout(connectTimeout)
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

    @Override
    public void close() {
        own.destroy();
    }
}
