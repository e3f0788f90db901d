package io.github.headgate.autoconfigure;

import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import io.github.headgate.internal.settings.Surroundings;
import java.util.Set;
import org.springframework.boot.web.server.WebServerFactory;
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

    /** By the names of the classes, since Spring Boot 3 and 4 have the servers in different packages. */
    private boolean hasServletContainer() {
        for (String bean : context.getBeanNamesForType(WebServerFactory.class)) {
            for (Class<?> type = context.getType(bean); type != null; type = type.getSuperclass()) {
                if (type.getSimpleName().matches("(Tomcat|Jetty|Undertow)ReactiveWebServerFactory")) {
                    return true;
                }
            }
        }
        return false;
    }

    String basePath() {
        return SettingsReader.basePath(context.getEnvironment());
    }
}
