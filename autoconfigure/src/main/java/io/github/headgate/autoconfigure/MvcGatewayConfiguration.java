package io.github.headgate.autoconfigure;

import io.github.headgate.internal.mvc.MvcGatewayRoutes;
import io.github.headgate.internal.mvc.ObservedProxy;
import io.github.headgate.internal.servlet.ServletAdmission;
import io.github.headgate.internal.settings.Server;
import java.util.stream.Stream;
import org.apache.catalina.connector.Request;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.cloud.gateway.server.mvc.handler.ProxyExchange;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;

/** The beans of the MVC gateway alone. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(type = ServletConfiguration.GATEWAY)
final class MvcGatewayConfiguration {

    @Bean
    Server headgateServer() {
        return Server.MVC_GATEWAY;
    }

    /** It is no {@code RouterFunction}, since a second one would keep the gateway's own from being refreshed. */
    @Bean
    MvcGatewayRoutes headgateRoutes(ApplicationContext context) {
        return new MvcGatewayRoutes(
                context.getEnvironment(),
                () -> context.getBeanProvider(RouterFunctionMapping.class).stream()
                        .flatMap(mapping -> Stream.ofNullable(mapping.getRouterFunction())),
                () -> context.getBean(RouteAudit.class).runSoon());
    }

    @Bean
    ApplicationListener<RefreshScopeRefreshedEvent> headgateRouteChangeListener(
            MvcGatewayRoutes routes, RouteAudit audit) {
        return event -> {
            routes.refresh();
            audit.runSoon();
        };
    }

    /** Spring Boot picks that client whenever it is on the class path. */
    @Bean
    @ConditionalOnClass(name = "org.apache.hc.client5.http.impl.classic.HttpClients")
    InitializingBean headgateHttpClientWarning(Environment environment) {
        return () -> {
            if (Stream.of("spring.http.clients.imperative.factory", "spring.http.client.factory")
                    .noneMatch(environment::containsProperty)) {
                LogFactory.getLog("io.github.headgate")
                        .warn(
                                "The gateway calls its upstreams with Apache HttpClient. By default that runs only five calls to each at a time, and repeats a 429 or a 503 where no policy sees it."
                                        + " Set spring.http.clients.imperative.factory: jdk, or on Spring Boot 3.5 spring.http.client.factory.");
            }
        };
    }

    /** The gateway asks for its client by the interface alone. */
    @Bean
    static BeanPostProcessor headgateProxyObserver(ObjectProvider<ServletAdmission> admission) {
        SingletonSupplier<ObservedProxy> observer =
                SingletonSupplier.of(() -> new ObservedProxy(admission.getObject()));
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (!(bean instanceof ProxyExchange client)) {
                    return bean;
                }
                return new ProxyExchange() {
                    @Override
                    public RequestBuilder request(ServerRequest request) {
                        return client.request(request);
                    }

                    @Override
                    public ServerResponse exchange(Request request) {
                        return observer.obtain().exchange(client, request);
                    }
                };
            }
        };
    }
}
