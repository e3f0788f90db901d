package io.github.headgate.autoconfigure;

import io.github.headgate.config.PropertiesReader;
import io.github.headgate.config.Surroundings;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import java.util.Set;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** Reads the properties afresh each time: a refresh never rebinds a record, and may keep removed entries in a bean. */
final class PropertiesLoader {

    private final ConfigurableApplicationContext context;
    private final SingletonSupplier<Settings> atStart = SingletonSupplier.of(this::read);

    PropertiesLoader(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** Read once, for the beans that need them. */
    Settings atStart() {
        return atStart.obtain();
    }

    Settings read() {
        boolean redis = context.getBeanNamesForType(RemoteStore.class).length > 0;
        Set<String> keyResolvers = Set.of(context.getBeanNamesForType(KeyResolver.class));
        return SettingsReader.read(context.getEnvironment(), new Surroundings(redis, keyResolvers));
    }

    boolean enabled() {
        return PropertiesReader.isOn(context.getEnvironment(), "enabled", true);
    }

    String basePath() {
        return SettingsReader.basePath(context.getEnvironment());
    }
}
