package io.github.headgate.autoconfigure;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.lifecycle.RefreshFailureReporter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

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
