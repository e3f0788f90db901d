package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;

import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.testing.RedisServer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** An application whose reactive Redis client is not Lettuce, as with Redisson. */
class RedisClientChoiceTest {

    private final ReactiveRedisConnectionFactory other = mock();
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withBean("other", ReactiveRedisConnectionFactory.class, () -> other, bean -> bean.setPrimary(true))
            .withUserConfiguration(RedisStoreConfiguration.class);

    @Test
    void openingTheStoreNamesTheClientAndTheFix() {
        application.run(context -> assertThatIllegalStateException()
                .isThrownBy(() -> context.getBean(FleetStore.class).open(RedisOptions.DEFAULTS, mock()))
                .withMessageContainingAll(other.getClass().getName(), "LettuceConnectionFactory bean"));
    }

    @Test
    void aLettuceFactoryBesideItIsUsed() {
        try (RedisServer server = new RedisServer()) {
            application
                    .withBean(
                            LettuceConnectionFactory.class,
                            () -> new LettuceConnectionFactory("127.0.0.1", server.port()))
                    .run(context -> {
                        context.getBean(FleetStore.class).open(RedisOptions.DEFAULTS, mock());

                        assertThat(server.cli("ZCARD", "headgate:v1:{fleet}:instances"))
                                .isEqualTo("1");
                    });
        }
    }
}
