package io.github.headgate.internal.servlet;

import jakarta.servlet.http.HttpServletResponse;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.MultiValueMapAdapter;

/** The headers of a servlet response, as a map that reads and writes through. */
final class ResponseHeaders extends MultiValueMapAdapter<String, String> {

    private static final long serialVersionUID = 1;

    private final transient Supplier<HttpServletResponse> response;

    ResponseHeaders(Supplier<HttpServletResponse> response) {
        super(new Lines(response));
        this.response = response;
    }

    /** Servlet 6.0 can remove a header only by a reset. This keeps the status, and the headers that pass the test. */
    static void retain(HttpServletResponse response, Predicate<String> kept) {
        int status = response.getStatus();
        Map<String, List<String>> lines = new LinkedHashMap<>(new Lines(() -> response));
        response.reset();
        response.setStatus(status);
        lines.entrySet().stream()
                .filter(header -> kept.test(header.getKey()))
                .forEach(header -> set(response, header.getKey(), header.getValue()));
    }

    private static void set(HttpServletResponse response, String name, List<String> values) {
        response.setHeader(name, values.get(0));
        values.subList(1, values.size()).forEach(value -> response.addHeader(name, value));
    }

    @Override
    public void set(String name, @Nullable String value) {
        response.get().setHeader(name, value);
    }

    @Override
    public @Nullable String getFirst(String name) {
        return response.get().getHeader(name);
    }

    @Override
    public void add(String name, @Nullable String value) {
        response.get().addHeader(name, value);
    }

    @Override
    public void addAll(String name, List<? extends @Nullable String> values) {
        values.forEach(value -> add(name, value));
    }

    private static final class Lines extends AbstractMap<String, List<String>> {

        private final Supplier<HttpServletResponse> response;

        Lines(Supplier<HttpServletResponse> response) {
            this.response = response;
        }

        @Override
        public @Nullable List<String> get(Object name) {
            Collection<String> values = response.get().getHeaders((String) name);
            return values.isEmpty() ? null : List.copyOf(values);
        }

        @Override
        public @Nullable List<String> put(String name, List<String> values) {
            if (!values.isEmpty()) {
                set(response.get(), name, values);
            } else if (response.get().containsHeader(name)) {
                retain(response.get(), other -> !other.equalsIgnoreCase(name));
            }
            return null;
        }

        @Override
        public Set<Entry<String, List<String>>> entrySet() {
            Map<String, List<String>> all = new LinkedCaseInsensitiveMap<>();
            response.get()
                    .getHeaderNames()
                    .forEach(name -> all.put(name, List.copyOf(response.get().getHeaders(name))));
            return all.entrySet();
        }
    }
}
