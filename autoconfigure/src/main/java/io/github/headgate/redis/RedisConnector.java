package io.github.headgate.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Makes connections with the application's settings.
 *
 * <p>The application's own connection will not do: it queues commands while Redis is away, replays them afterwards, and
 * waits up to half a minute between attempts.
 */
final class RedisConnector implements AutoCloseable {

    /** One, or one for each node of a master and its replicas. They outlive the connections, because Lettuce stops its event loops with their last client. */
    private final List<LettuceConnectionFactory> factories;

    RedisConnector(LettuceConnectionFactory application, Duration connectTimeout) {
        LettuceClientConfiguration client = client(application.getClientConfiguration(), connectTimeout);
        factories = servers(application).stream()
                .map(servers -> new LettuceConnectionFactory(servers, client))
                .toList();
        factories.forEach(LettuceConnectionFactory::afterPropertiesSet);
    }

    /** Asks Sentinel, the cluster or the nodes afresh who the masters are. Blocks, up to the connect timeout at each step. */
    RedisConnection connect() {
        if (factories.size() == 1) {
            return connect(factories.get(0));
        }
        RuntimeException problem = new IllegalStateException("None of the masterreplica nodes is a master");
        for (LettuceConnectionFactory node : factories) {
            try {
                if (isMaster(node)) {
                    return connect(node);
                }
            } catch (RedisException unreachable) {
                problem = unreachable;
            }
        }
        throw problem;
    }

    private static boolean isMaster(LettuceConnectionFactory node) {
        try (StatefulRedisConnection<String, String> connection =
                ((RedisClient) node.getRequiredNativeClient()).connect()) {
            return "master".equals(connection.sync().role().get(0));
        }
    }

    private static RedisConnection connect(LettuceConnectionFactory factory) {
        if (factory.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            StatefulRedisClusterConnection<String, String> connection = cluster.connect();
            return new RedisConnection(connection, connection.async());
        }
        StatefulRedisConnection<String, String> connection =
                ((RedisClient) factory.getRequiredNativeClient()).connect();
        return new RedisConnection(connection, connection.async());
    }

    private static List<RedisConfiguration> servers(LettuceConnectionFactory application) {
        // The factory has a getter for every other kind of configuration.
        if (new DirectFieldAccessor(application).getPropertyValue("configuration")
                instanceof RedisStaticMasterReplicaConfiguration replicated) {
            return replicated.getNodes().stream()
                    .map(node -> withSharedSettings(node, replicated))
                    .toList();
        }
        return List.of(Stream.<RedisConfiguration>of(
                        application.getClusterConfiguration(),
                        application.getSentinelConfiguration(),
                        application.getSocketConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(application::getStandaloneConfiguration));
    }

    private static RedisConfiguration withSharedSettings(
            RedisStandaloneConfiguration node, RedisStaticMasterReplicaConfiguration replicated) {
        RedisStandaloneConfiguration settings = new RedisStandaloneConfiguration(node.getHostName(), node.getPort());
        settings.setUsername(replicated.getUsername());
        settings.setPassword(replicated.getPassword());
        settings.setDatabase(replicated.getDatabase());
        return settings;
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
        factories.forEach(LettuceConnectionFactory::destroy);
    }
}
