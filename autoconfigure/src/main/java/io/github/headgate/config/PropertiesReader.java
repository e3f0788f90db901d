package io.github.headgate.config;

import io.github.headgate.internal.settings.SettingsReader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Reads {@code headgate.*} in one pass. */
public final class PropertiesReader {

    private PropertiesReader() {}

    /** Reads one top-level switch. A value that is no boolean gives the default; {@link #read} reports it. */
    public static boolean isOn(Environment environment, String property, boolean otherwise) {
        return SettingsReader.isOn(environment, property, otherwise);
    }

    /**
     * Checks everything, and fills in the defaults.
     *
     * @throws InvalidConfigurationException with every mistake found
     */
    public static HeadgateProperties read(ConfigurableEnvironment environment, Surroundings surroundings) {
        return SettingsReader.read(environment, surroundings).properties();
    }
}
