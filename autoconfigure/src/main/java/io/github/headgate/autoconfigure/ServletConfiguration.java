package io.github.headgate.autoconfigure;

import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.mvc.AdmissionInterceptor;
import io.github.headgate.internal.service.ServiceRoutes;
import io.github.headgate.internal.servlet.EdgeFilter;
import io.github.headgate.internal.servlet.HandlerFilter;
import io.github.headgate.internal.servlet.JettyHooks;
import io.github.headgate.internal.servlet.LateFilter;
import io.github.headgate.internal.servlet.QueueProbe;
import io.github.headgate.internal.servlet.ServletAdmission;
import io.github.headgate.internal.servlet.ServletRoutes;
import io.github.headgate.internal.servlet.TomcatHooks;
import io.github.headgate.internal.settings.Server;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The beans of the MVC gateway and of a servlet service. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import({MvcGatewayConfiguration.class, ServletApiConfiguration.class})
final class ServletConfiguration {

    static final String GATEWAY = "org.springframework.cloud.gateway.server.mvc.handler.ProxyExchangeHandlerFunction";
    private static final String SPRING_MVC = "org.springframework.web.servlet.DispatcherServlet";

    private static boolean hasSpringMvc(ApplicationContext context) {
        return ClassUtils.isPresent(SPRING_MVC, context.getClassLoader());
    }

    @Bean
    static QueueProbe headgateQueueProbe() {
        return new QueueProbe();
    }

    /** By reflection, since Spring Boot 3 and 4 have the servers' factories and customizers in different packages. */
    @Bean
    static WebServerFactoryCustomizer<WebServerFactory> headgateContainerHooks(QueueProbe queue) {
        return factory -> {
            for (Method add : factory.getClass().getMethods()) {
                Class<?> type = add.isVarArgs() ? add.getParameterTypes()[0].getComponentType() : null;
                Object hooks = switch (type == null ? "" : type.getSimpleName()) {
                    case "TomcatContextCustomizer" -> new TomcatHooks(queue);
                    case "JettyServerCustomizer" -> new JettyHooks(queue);
                    default -> null;
                };
                if (type != null && hooks != null) {
                    Object[] customizers = (Object[]) Array.newInstance(type, 1);
                    customizers[0] = MovedInterfaceBean.implement(type, hooks, "customize");
                    ReflectionUtils.invokeMethod(add, factory, (Object) customizers);
                }
            }
        };
    }

    @Bean
    ServletAdmission headgateServletAdmission(Gatekeeper gatekeeper, Exemptions exemptions, ServletRoutes routes) {
        return new ServletAdmission(gatekeeper, exemptions, routes);
    }

    @Bean
    FilterRegistrationBean<Filter> headgateEdgeFilter(ApplicationContext context, QueueProbe queue) {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(new LateFilter(() ->
                new EdgeFilter(context.getBean(Gatekeeper.class), context.getBean(Exemptions.class), context, queue)));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        registration.setOrder(EdgeFilter.ORDER);
        return registration;
    }

    @Bean
    FilterRegistrationBean<Filter> headgateHandlerFilter(ApplicationContext context) {
        FilterRegistrationBean<Filter> registration =
                new FilterRegistrationBean<>(new LateFilter(() -> new HandlerFilter(
                        context.getBean(ServletAdmission.class),
                        context,
                        hasSpringMvc(context) ? AdmissionInterceptor::willSee : request -> false)));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.FORWARD);
        registration.setMatchAfter(true);
        return registration;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(name = SPRING_MVC)
    static final class SpringMvc {

        /** Every handler mapping takes a bean of this type, also that of the gateway's routes. */
        @Bean
        MappedInterceptor headgateInterceptor(ObjectProvider<ServletAdmission> admission) {
            return new MappedInterceptor(null, new AdmissionInterceptor(SingletonSupplier.of(admission::getObject)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnMissingBean(type = GATEWAY)
    static final class Service {

        @Bean
        Server headgateServer() {
            return Server.MVC_SERVICE;
        }

        @Bean
        ServiceRoutes headgateRoutes(Generations generations, ApplicationContext context) {
            return new ServiceRoutes(
                    generations,
                    context.getEnvironment(),
                    () -> hasSpringMvc(context) ? AdmissionInterceptor.handlersIn(context) : Stream.empty());
        }

        @Bean
        ServletRoutes headgateServletRoutes(ServiceRoutes routes) {
            return routes::routeOf;
        }
    }
}
