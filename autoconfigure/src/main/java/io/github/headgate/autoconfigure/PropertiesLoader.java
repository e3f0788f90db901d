package io.github.headgate.autoconfigure;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.config.PropertiesReader;
import io.github.headgate.config.Surroundings;
import io.github.headgate.core.rate.RemoteStore;
import java.util.Set;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.StringUtils;

/** Reads the properties afresh each time: a refresh never rebinds a record, and may keep removed entries in a bean. */
final class PropertiesLoader {

    private final ConfigurableApplicationContext context;

    PropertiesLoader(ConfigurableApplicationContext context) {
        this.context = context;
    }

    HeadgateProperties read() {
        boolean redis = context.getBeanNamesForType(RemoteStore.class).length > 0;
        Set<String> keyResolvers = Set.of(context.getBeanNamesForType(KeyResolver.class));
        return PropertiesReader.read(context.getEnvironment(), new Surroundings(redis, keyResolvers));
    }

    boolean enabled() {
        return PropertiesReader.isOn(context.getEnvironment(), "enabled", true);
    }

    /** Empty, or with a leading slash and no trailing one. */
    String basePath() {
        String path = context.getEnvironment()
                .getProperty("spring.webflux.base-path", "")
                .strip();
        return StringUtils.trimTrailingCharacter(path.startsWith("/") ? path : "/" + path, '/');
    }
}
