package io.github.headgate.internal.servlet;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * A filter that is made at the first request. The container makes its filters before the application's other beans, which
 * is too early for those that Headgate needs, such as a directory over a database.
 */
public final class LateFilter implements Filter {

    private final SingletonSupplier<Filter> filter;

    public LateFilter(Supplier<Filter> filter) {
        this.filter = SingletonSupplier.of(filter);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        filter.obtain().doFilter(request, response, chain);
    }
}
