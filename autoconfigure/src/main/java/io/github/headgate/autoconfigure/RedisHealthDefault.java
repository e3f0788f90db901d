package io.github.headgate.autoconfigure;

import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.settings.SettingsReader;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * With {@code store: redis}, switches Spring Boot's Redis health check off unless the application asks for it. Headgate
 * goes on without Redis, but that check would take every gateway out of rotation at once.
 */
final class RedisHealthDefault implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    private static final Pattern REDIS = Pattern.compile("\\bredis\\b");

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        // Spring Boot does not start if a health group names a check that is off.
        if (namesRedis(environment, "headgate", "store")
                && !namesRedis(environment, "management", "endpoint\\.health\\.group\\..+\\.(in|ex)clude(\\.\\d+)?")
                && SettingsReader.isOn(environment, "enabled", true)) {
            environment
                    .getPropertySources()
                    .addLast(new MapPropertySource(
                            "headgateDefaults", Map.of("management.health.redis.enabled", false)));
        }
    }

    /** Whether any property under the prefix whose name has this ending holds the word. */
    private static boolean namesRedis(ConfigurableEnvironment environment, String prefix, String ending) {
        Pattern name = Pattern.compile("(?i)(.*\\.)?" + ending);
        Set<String> seen = new HashSet<>();
        return PropertySourceScanner.under(prefix, environment).stream()
                // Of the sources that set a property, the first wins.
                .filter(entry -> seen.add(entry.name(entry.path().size(), ".").toLowerCase(Locale.ROOT)))
                .filter(entry ->
                        name.matcher(entry.name(entry.path().size(), ".")).matches())
                .map(entry -> environment.resolvePlaceholders(entry.value().toString()))
                .anyMatch(value -> REDIS.matcher(value.toLowerCase(Locale.ROOT)).find());
    }
}
