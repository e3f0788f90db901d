package io.github.headgate.spi.servlet;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;

/**
 * Finds what Headgate decided about a servlet request.
 *
 * <p><b>Application API.</b>
 */
public final class Verdict {

    private Verdict() {}

    /** Empty until the request is decided, and if no policy applied. */
    public static Optional<io.github.headgate.spi.Verdict> of(HttpServletRequest request) {
        return Optional.ofNullable(
                (io.github.headgate.spi.Verdict) request.getAttribute(io.github.headgate.spi.Verdict.ATTRIBUTE));
    }
}
