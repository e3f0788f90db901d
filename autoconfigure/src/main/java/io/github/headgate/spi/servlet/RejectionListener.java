package io.github.headgate.spi.servlet;

import io.github.headgate.spi.Refusal;
import jakarta.servlet.http.HttpServletRequest;

/**
 * Hears of each refusal before it is written.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface RejectionListener {

    /** Runs on the request's thread, so keep it quick. Its failure changes nothing. */
    void onRejection(HttpServletRequest request, Refusal refusal);
}
