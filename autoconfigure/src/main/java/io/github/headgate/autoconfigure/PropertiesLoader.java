package io.github.headgate.autoconfigure;

import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import io.github.headgate.internal.settings.Surroundings;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;

/** Reads the properties afresh each time: a refresh never rebinds a record, and may keep removed entries in a bean. */
final class PropertiesLoader {

    private final ConfigurableApplicationContext context;

    PropertiesLoader(ConfigurableApplicationContext context) {
        this.context = context;
    }

    Settings read() {
        return read(context.getEnvironment());
    }

    Settings read(ConfigurableEnvironment environment) {
        boolean redis = context.getBeanNamesForType(FleetStore.class).length > 0;
        Set<String> keyResolvers = Set.of(context.getBeanNamesForType(KeyResolver.class));
        return SettingsReader.read(environment, new Surroundings(redis, keyResolvers, hasServletContainer()));
    }

    /** By name, since Spring Boot 3 and 4 have the servers in different packages. */
    private boolean hasServletContainer() {
        return Stream.of("tomcat", "jetty", "undertow")
                .anyMatch(server -> context.containsBean(server + "ReactiveWebServerFactory"));
    }

    String basePath() {
        return SettingsReader.basePath(context.getEnvironment());
    }
}
