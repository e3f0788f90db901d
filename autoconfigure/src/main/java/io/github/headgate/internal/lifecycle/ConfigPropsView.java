package io.github.headgate.internal.lifecycle;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.generation.SettingsInForce;
import io.github.headgate.internal.settings.HeadgatePrefix;
import java.util.Map;

/**
 * Shows the running configuration at {@code /actuator/configprops}, with its defaults and without secrets. Nothing is bound
 * to it.
 */
@HeadgatePrefix
public final class ConfigPropsView {

    private final Generations generations;

    public ConfigPropsView(Generations generations) {
        this.generations = generations;
    }

    public Map<String, Object> getInForce() {
        return SettingsInForce.of(generations.current().settings());
    }
}
