package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.settings.Settings;
import java.util.List;
import org.springframework.core.env.Environment;

/** Says where the limits are counted, which nothing else would show until a fleet admits too much. */
public final class StartUpLine {

    private static final List<String> REDIS_SERVERS =
            List.of("host", "url", "sentinel.master", "cluster.nodes", "cluster.nodes[0]");

    private StartUpLine() {}

    public static String of(Settings settings, Environment environment) {
        if (!settings.usesRedis()) {
            boolean hasRedis =
                    REDIS_SERVERS.stream().anyMatch(name -> environment.containsProperty("spring.data.redis." + name));
            return "Headgate counts in this instance alone (headgate.store: local)."
                    + (hasRedis
                            ? " To share the limits through the application's Redis, set headgate.store: redis."
                            : "");
        }
        boolean anyLocal = settings.policySet().policies().stream()
                .flatMap(Policy::keyedLimits)
                .anyMatch(limit -> limit.store() == Store.LOCAL);
        return "Headgate counts in Redis, under the prefix " + settings.redis().keyPrefix()
                + (anyLocal
                        ? ", but the limits with store: local in this instance alone."
                        : " (headgate.store: redis).");
    }
}
