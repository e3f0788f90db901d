package io.github.headgate.internal.redis;

import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.masterreplica.StatefulRedisMasterReplicaConnection;
import io.lettuce.core.models.role.RedisNodeDescription;
import java.util.List;
import java.util.Objects;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Lists the {@code masterreplica} nodes of an application. Its factory has a getter for every other kind of server, but
 * Lettuce shows these only to the {@link ReadFrom} of a connection.
 */
final class ReplicatedNodes extends ReadFrom {

    private volatile List<RedisNodeDescription> shown = List.of();

    private ReplicatedNodes() {}

    /** A factory with such nodes names no server, and nor does one for the default address. */
    static boolean mayExistIn(LettuceConnectionFactory application) {
        RedisStandaloneConfiguration unnamed = new RedisStandaloneConfiguration();
        return !application.isClusterAware()
                && !application.isRedisSentinelAware()
                && application.getSocketConfiguration() == null
                && application.getHostName().equals(unnamed.getHostName())
                && application.getPort() == unnamed.getPort();
    }

    /** Those that answer, with their credentials, or none if the factory is for one server. Blocks, and throws if none answers. */
    @SuppressWarnings({"deprecation", "FutureReturnValueIgnored"
    }) // Spring shows only the commands. Nobody needs the time.
    static List<RedisURI> of(LettuceConnectionFactory application) {
        try (var borrowed = application.getConnection()) {
            borrowed.openPipeline(); // Which takes a connection that nobody else is using.
            if (borrowed.getNativeConnection() instanceof RedisAsyncCommands<?, ?> commands
                    && commands.getStatefulConnection()
                            instanceof StatefulRedisMasterReplicaConnection<?, ?> replicated) {
                ReadFrom usual = Objects.requireNonNullElse(replicated.getReadFrom(), ReadFrom.UPSTREAM);
                ReplicatedNodes nodes = new ReplicatedNodes();
                replicated.setReadFrom(nodes);
                try {
                    commands.time();
                } finally {
                    replicated.setReadFrom(usual);
                }
                return nodes.shown.stream().map(RedisNodeDescription::getUri).toList();
            }
            return List.of();
        }
    }

    @Override
    public List<RedisNodeDescription> select(Nodes nodes) {
        shown = List.copyOf(nodes.getNodes());
        return shown;
    }
}
