package io.github.headgate.core.internal.traffic;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Requests that probably cost the upstream about the same: one route, one method and one path template. */
public final class Endpoint {

    public static final Endpoint UNKNOWN = new Endpoint(0, "*", "*");

    final PathTemplate template;

    private final long id;
    private final String route;
    private final String method;

    /** One whose path is never shown. */
    public Endpoint(long id, String route, String method) {
        this(id, route, method, new PathTemplate(null, null));
    }

    Endpoint(long id, String route, String method, PathTemplate template) {
        this.id = id;
        this.route = route;
        this.method = method;
        this.template = template;
    }

    /** With one more segment, given by its hash. */
    Endpoint below(long segment, @Nullable String text) {
        return new Endpoint(Hashes.combine(id, segment), route, method, new PathTemplate(template, text));
    }

    /** A salted hash of its route, method and template. */
    public long id() {
        return id;
    }

    /** As operators may see it: {@code orders GET /orders/*}, or {@code orders GET #5c1f09ab} while few clients have sent that path. */
    public String label() {
        String path = template.text();
        return route + " " + method + " "
                + (path != null ? path : "#" + HexFormat.of().toHexDigits((int) (id >>> Integer.SIZE)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Endpoint that && id == that.id;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(id);
    }
}
