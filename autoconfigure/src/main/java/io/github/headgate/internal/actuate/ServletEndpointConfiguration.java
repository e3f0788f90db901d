package io.github.headgate.internal.actuate;

import io.github.headgate.internal.servlet.LateFilter;
import io.github.headgate.internal.servlet.WebFilterBridge;
import io.github.headgate.internal.settings.Server;
import jakarta.servlet.Filter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Puts the {@link EndpointFilter} into the servlet container that has the actuator, which may be the management port's. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class ServletEndpointConfiguration {

    @Bean
    FilterRegistrationBean<Filter> headgateServletEndpointFilter(
            ApplicationContext context, ObjectProvider<EndpointFilter> endpoint) {
        return new FilterRegistrationBean<>(new LateFilter(() -> {
            EndpointFilter filter = endpoint.getIfAvailable();
            if (filter == null) {
                return (request, response, chain) -> chain.doFilter(request, response);
            }
            Environment environment = context.getEnvironment();
            String basePath = ManagementPortType.get(environment) == ManagementPortType.SAME
                    ? Server.MVC_SERVICE.basePath(environment)
                    : environment.getProperty("management.server.base-path", "");
            return new WebFilterBridge(filter, filter.path(), context, basePath);
        }));
    }
}
