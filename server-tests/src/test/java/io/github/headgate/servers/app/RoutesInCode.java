package io.github.headgate.servers.app;

import org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions;
import org.springframework.cloud.gateway.server.mvc.handler.GatewayRouterFunctions;
import org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** An MVC gateway's routes in Java: one with an id, and one with none. */
public class RoutesInCode {

    @Bean
    RouterFunction<ServerResponse> coded(Environment environment) {
        var upstream = BeforeFilterFunctions.uri(environment.getRequiredProperty("upstream"));
        return GatewayRouterFunctions.route("coded")
                .route(RequestPredicates.path("/coded"), HandlerFunctions.http())
                .before(upstream)
                .build()
                .and(RouterFunctions.route()
                        .route(RequestPredicates.path("/nameless"), HandlerFunctions.http())
                        .before(upstream)
                        .build());
    }
}
