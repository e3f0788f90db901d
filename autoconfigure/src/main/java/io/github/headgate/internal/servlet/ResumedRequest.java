package io.github.headgate.internal.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;

/**
 * A request that comes again after its wait. It passes for a new one, since most filters skip an async dispatch, and the
 * handler would then run without what they put on the thread, such as a login or a tenant.
 */
final class ResumedRequest extends HttpServletRequestWrapper implements AutoCloseable {

    private static final String ATTRIBUTE = ResumedRequest.class.getName();

    ResumedRequest(HttpServletRequest request) {
        super(request);
        setAttribute(ATTRIBUTE, true);
    }

    static boolean isUnderWay(ServletRequest request) {
        return request.getAttribute(ATTRIBUTE) != null;
    }

    @Override
    public DispatcherType getDispatcherType() {
        DispatcherType real = super.getDispatcherType();
        return real == DispatcherType.ASYNC && isUnderWay(this) ? DispatcherType.REQUEST : real;
    }

    /** A controller may start the async mode itself, and that dispatch must show as what it is. */
    @Override
    public void close() {
        removeAttribute(ATTRIBUTE);
    }
}
