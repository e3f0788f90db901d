package io.github.headgate.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.time.Duration;
import java.util.Objects;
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

    /** Outlives the connections, because Lettuce stops its event loops with their last client. */
    private final LettuceConnectionFactory factory;

    RedisConnector(LettuceConnectionFactory application, Duration connectTimeout) {
        factory = new LettuceConnectionFactory(
                servers(application), client(application.getClientConfiguration(), connectTimeout));
        factory.afterPropertiesSet();
    }

    /** Asks Sentinel or the cluster afresh who the masters are. Blocks, for up to the connect timeout at each step. */
    RedisConnection connect() {
        if (factory.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            StatefulRedisClusterConnection<String, String> connection = cluster.connect();
            return new RedisConnection(connection, connection.async());
        }
        StatefulRedisConnection<String, String> connection =
                ((RedisClient) factory.getRequiredNativeClient()).connect();
        return new RedisConnection(connection, connection.async());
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
        factory.destroy();
    }
}
