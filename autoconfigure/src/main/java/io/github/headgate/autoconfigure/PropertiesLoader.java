package io.github.headgate.autoconfigure;

import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.service.LimitedAnnotations;
import io.github.headgate.internal.settings.Server;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import io.github.headgate.internal.settings.Surroundings;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;

/** Reads the properties afresh each time: a refresh never rebinds a record, and may keep removed entries in a bean. */
final class PropertiesLoader {

    private final ConfigurableApplicationContext context;

    private final Server server;
    private final Map<String, String> annotated;

    PropertiesLoader(ConfigurableApplicationContext context, Server server) {
        this.server = server;
        this.annotated = LimitedAnnotations.in(context.getBeanFactory());
        this.context = context;
    }

    Settings read() {
        return read(context.getEnvironment());
    }

    Settings read(ConfigurableEnvironment environment) {
        boolean redis = context.getBeanNamesForType(FleetStore.class).length > 0;
        Set<String> keyResolvers =
                server == Server.WEBFLUX_GATEWAY ? WebFluxGatewayConfiguration.keyResolversIn(context) : Set.of();
        return SettingsReader.read(
                environment, new Surroundings(server, redis, keyResolvers, hasServletContainer(), annotated));
    }

    /** By the names of the classes, since Spring Boot 3 and 4 have the servers in different packages. */
    private boolean hasServletContainer() {
        for (String bean : context.getBeanNamesForType(WebServerFactory.class)) {
            for (Class<?> type = context.getType(bean); type != null; type = type.getSuperclass()) {
                if (type.getSimpleName().matches("(Tomcat|Jetty|Undertow)(Reactive|Servlet)WebServerFactory")) {
                    return true;
                }
            }
        }
        return false;
    }

    String basePath() {
        return server.basePath(context.getEnvironment());
    }
}
