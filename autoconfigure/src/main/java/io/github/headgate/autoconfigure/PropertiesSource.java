package io.github.headgate.autoconfigure;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.config.PropertiesReader;
import io.github.headgate.config.Surroundings;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Reads the properties afresh each time: a refresh never rebinds a record, and may keep removed entries in a bean. */
final class PropertiesSource {

    private static final String LETTUCE = "io.lettuce.core.RedisClient";
    private static final String SPRING_DATA_REDIS =
            "org.springframework.data.redis.connection.ReactiveRedisConnectionFactory";

    private final ConfigurableApplicationContext context;

    PropertiesSource(ConfigurableApplicationContext context) {
        this.context = context;
    }

    HeadgateProperties read() {
        boolean redis = Stream.of(LETTUCE, SPRING_DATA_REDIS)
                .allMatch(type -> ClassUtils.isPresent(type, context.getClassLoader()));
        Set<String> keyResolvers = Set.of(context.getBeanNamesForType(KeyResolver.class));
        return PropertiesReader.read(context.getEnvironment(), new Surroundings(redis, keyResolvers));
    }

    boolean enabled() {
        return PropertiesReader.enabled(context.getEnvironment());
    }

    /** Empty, or with a leading slash and no trailing one. */
    String basePath() {
        String path = context.getEnvironment()
                .getProperty("spring.webflux.base-path", "")
                .strip();
        return StringUtils.trimTrailingCharacter(path.startsWith("/") ? path : "/" + path, '/');
    }
}
