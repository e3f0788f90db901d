package io.github.headgate.internal.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.AbstractFilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletContextInitializerBeans;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.filter.CompositeFilter;

/** The application's filters that the container leaves out of an async dispatch, and that a {@link ResumedRequest} needs. */
final class SkippedFilters {

    private record Skipped(Filter filter, Collection<String> patterns) {

        /** By the rules of the servlet specification. */
        boolean appliesTo(String path) {
            return patterns.isEmpty()
                    || patterns.stream()
                            .anyMatch(pattern ->
                                    PatternMatchUtils.simpleMatch(pattern, path) || pattern.equals(path + "/*"));
        }
    }

    private final SingletonSupplier<List<Skipped>> all;

    SkippedFilters(ListableBeanFactory beans) {
        all = SingletonSupplier.of(() -> new ServletContextInitializerBeans(beans)
                .stream()
                        .flatMap(initializer -> initializer instanceof AbstractFilterRegistrationBean<?> filter
                                ? Stream.of(filter)
                                : Stream.empty())
                        .filter(SkippedFilters::isSkipped)
                        .map(registration -> new Skipped(
                                Objects.requireNonNull(registration.getFilter()), registration.getUrlPatterns()))
                        .toList());
    }

    /** The gateway's own have left their work in the request, and its form filter would lose the form a second time. */
    private static boolean isSkipped(AbstractFilterRegistrationBean<?> registration) {
        EnumSet<DispatcherType> types = registration.determineDispatcherTypes();
        return registration.isEnabled()
                && types.contains(DispatcherType.REQUEST)
                && !types.contains(DispatcherType.ASYNC)
                && !Objects.requireNonNull(registration.getFilter())
                        .getClass()
                        .getName()
                        .startsWith("org.springframework.cloud.gateway.");
    }

    void run(HttpServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String path = request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
        CompositeFilter filters = new CompositeFilter();
        filters.setFilters(all.obtain().stream()
                .filter(skipped -> skipped.appliesTo(path))
                .map(Skipped::filter)
                .toList());
        filters.doFilter(request, response, chain);
    }
}
