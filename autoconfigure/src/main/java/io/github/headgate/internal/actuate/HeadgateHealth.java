package io.github.headgate.internal.actuate;

import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.generation.Generations;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Always up, since a gateway serves without Redis, the directory and the usage file. The details say how those are. */
public record HeadgateHealth(Supplier<Generations> generations) {

    private static final ClassLoader LOADER = HeadgateHealth.class.getClassLoader();
    private static final String IN_BOOT_3 = "org.springframework.boot.actuate.health.";
    private static final String IN_BOOT_4 = "org.springframework.boot.health.contributor.";

    /** As Spring Boot has it for its own checks. */
    public static final class IsWanted implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            boolean byDefault = environment.getProperty("management.health.defaults.enabled", Boolean.class, true);
            return environment.getProperty("management.health.headgate.enabled", Boolean.class, byDefault)
                    && (ClassUtils.isPresent(IN_BOOT_3 + "Health", LOADER)
                            || ClassUtils.isPresent(IN_BOOT_4 + "Health", LOADER));
        }
    }

    public static Class<?> typeNamed(String name) {
        return ClassUtils.resolveClassName(
                (ClassUtils.isPresent(IN_BOOT_3 + "Health", LOADER) ? IN_BOOT_3 : IN_BOOT_4) + name, LOADER);
    }

    /** Spring Boot's {@code Health}, of either line. */
    public Object health() throws ReflectiveOperationException {
        Object builder = typeNamed("Health").getMethod("up").invoke(null);
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, details());
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private Map<String, Object> details() {
        Generations running = generations.get();
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("store", running.current().settings().store().name().toLowerCase(Locale.ROOT));
        details.put("redis", GatewayOverview.Redis.of(running));
        details.put("usage", GatewayOverview.UsageHealth.of(running));
        details.put("directory", GatewayOverview.Directory.of(running));
        details.put("reloadError", running.reloadError());
        details.values().removeIf(Objects::isNull);
        return details;
    }
}
