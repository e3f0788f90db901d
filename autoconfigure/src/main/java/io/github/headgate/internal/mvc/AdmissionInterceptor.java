package io.github.headgate.internal.mvc;

import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.service.ServiceRoutes;
import io.github.headgate.internal.servlet.ServletAdmission;
import io.github.headgate.internal.servlet.ServletExchange;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Has a request decided once Spring MVC knows its handler, and before any filter of a gateway's route. */
public record AdmissionInterceptor(Supplier<ServletAdmission> admission) implements HandlerInterceptor {

    /** The annotated handlers of an application. */
    public static Stream<ServiceRoutes.Handler> handlersIn(ApplicationContext context) {
        return context.getBeanProvider(RequestMappingHandlerMapping.class).stream()
                .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
                .flatMap(mapped -> mapped.getKey().getPatternValues().stream()
                        .map(pattern -> new ServiceRoutes.Handler(
                                pattern, mapped.getKey().getMethodsCondition().getMethods(), mapped.getValue())));
    }

    /** A test's mock request names no servlet. */
    public static boolean willSee(HttpServletRequest request) {
        String servlet = request.getHttpServletMapping().getServletName();
        return servlet.isEmpty() || servlet.equals("dispatcherServlet");
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        ServletExchange exchange = ServletExchange.of(request);
        if (exchange == null || !willSee(request)) {
            return true;
        }
        Object variables = request.getAttribute(
                handler instanceof HandlerFunction
                        ? RouterFunctions.URI_TEMPLATE_VARIABLES_ATTRIBUTE
                        : HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        if (variables != null) {
            exchange.getAttributes().put(Routes.VARIABLES, variables);
        }
        return admission
                .get()
                .admit(
                        request,
                        response,
                        (String) request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE),
                        handler);
    }
}
