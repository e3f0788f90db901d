package io.github.headgate.internal.lifecycle;

import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.settings.SettingsReader;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnNotWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Says so when Headgate is configured in an application that serves no requests. It may be a test, so it starts all the same. */
@AutoConfiguration
@ConditionalOnNotWebApplication
public final class NoServerAutoConfiguration {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    @Bean
    @Lazy(false)
    InitializingBean headgateNoServerReport(ConfigurableEnvironment environment) {
        return () -> {
            boolean configured = PropertySourceScanner.under("headgate", environment).stream()
                    .anyMatch(entry -> !entry.variable() || entry.path().size() > 2);
            if (configured && SettingsReader.isOn(environment, "enabled", true)) {
                LOG.error(
                        "Headgate is configured, but limits nothing: this is no web application. Add a web starter, or set headgate.enabled: false.");
            }
        };
    }
}
