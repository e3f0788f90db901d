package io.github.headgate.internal.lifecycle;

import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.settings.SettingsReader;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Says so when Headgate is configured in an application that it cannot work in, such as the MVC gateway. */
@AutoConfiguration(afterName = "org.springframework.cloud.gateway.config.GatewayAutoConfiguration")
@ConditionalOnMissingBean(type = "org.springframework.cloud.gateway.handler.FilteringWebHandler")
public final class MissingGatewayAutoConfiguration {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    @Bean
    @Lazy(false)
    InitializingBean headgateMissingGatewayReport(ConfigurableEnvironment environment) {
        return () -> {
            boolean configured = PropertySourceScanner.under("headgate", environment).stream()
                    .anyMatch(entry -> !entry.variable() || entry.path().size() > 2);
            if (configured && SettingsReader.isOn(environment, "enabled", true)) {
                LOG.error(
                        "Headgate is configured, but limits nothing: this application has no Spring Cloud Gateway on WebFlux, and"
                                + " the MVC gateway is not supported. Use spring-cloud-starter-gateway-server-webflux, or set"
                                + " headgate.enabled: false.");
            }
        };
    }
}
