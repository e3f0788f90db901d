package io.github.headgate.internal.actuate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.ApplicationContext;
import io.github.headgate.internal.servlet.WebFilterBridge;
import org.springframework.beans.factory.ObjectProvider;
import io.github.headgate.internal.servlet.LateFilter;
import org.springframework.core.env.Environment;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;

import io.github.headgate.internal.settings.Server;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import jakarta.servlet.Filter;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;

/** Puts the {@link EndpointFilter} into the servlet container that has the actuator, which may be the management port's. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class ServletEndpointConfiguration {

    @Bean
    FilterRegistrationBean<Filter> headgateServletEndpointFilter(ApplicationContext context, ObjectProvider<EndpointFilter> endpoint) {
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
