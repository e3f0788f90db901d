package io.github.headgate.spi.servlet;

import io.github.headgate.spi.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Writes the body of a refusal, in place of the problem document. A gRPC caller gets its status instead.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface RefusalWriter {

    /** The status and the rate-limit headers are already set. If this fails, the refusal goes out with no body. */
    void write(HttpServletRequest request, HttpServletResponse response, Refusal refusal) throws IOException;
}
