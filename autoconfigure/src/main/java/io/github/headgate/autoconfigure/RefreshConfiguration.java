package io.github.headgate.autoconfigure;
import io.github.headgate.internal.generation.Generations;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import io.github.headgate.internal.lifecycle.RefreshFailureReporter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationListener;

import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;

/** Follows Spring Cloud's refresh, which a service need not have. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.cloud.context.environment.EnvironmentChangeEvent")
final class RefreshConfiguration {

    @Bean
    static RefreshFailureReporter headgateRefreshFailureReporter(ObjectProvider<Generations> generations) {
        return new RefreshFailureReporter(generations::getObject);
    }

    @Bean
    ApplicationListener<EnvironmentChangeEvent> headgateRefreshListener(ConfigurationReloader reloader) {
        return event -> reloader.onRefresh(event.getKeys());
    }
}
