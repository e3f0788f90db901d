package io.github.headgate.core.internal.traffic;

import java.util.HexFormat;

/**
 * Requests that probably cost the upstream about the same: one route, one method and one path template.
 *
 * @param id a salted hash of all three. The path itself is not kept, as it may hold a secret
 */
public record Endpoint(long id, String route, String method) {

    public static final Endpoint UNKNOWN = new Endpoint(0, "*", "*");

    /** As operators may see it, such as {@code orders GET #5c1f09ab}. */
    public String label() {
        return route + " " + method + " #" + HexFormat.of().toHexDigits((int) (id >>> Integer.SIZE));
    }
}
