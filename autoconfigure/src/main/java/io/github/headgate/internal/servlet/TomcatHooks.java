package io.github.headgate.internal.servlet;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.Engine;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/** What only Tomcat's own classes tell: where its threads are, and whether a client has left. */
public record TomcatHooks(QueueProbe queue) {

    public void customize(Context context) {
        queue.watch(() -> Stream.of(
                        ((Engine) context.getParent().getParent()).getService().findConnectors())
                .findFirst()
                .map(connector -> connector.getProtocolHandler().getExecutor())
                .orElse(null));
        context.getPipeline().addValve(new ValveBase(true) {
            @Override
            public void invoke(Request request, Response response) throws IOException, ServletException {

                request.setAttribute(
                        QueueProbe.CLIENT_LEFT, (BooleanSupplier) () -> hasLeft(request.getCoyoteRequest()));
                getNext().invoke(request, response);
            }
        });
    }

    /**
     * Asked what is available, Tomcat reads without blocking, and says 1 at the end of the stream. It reads the start of a
     * pipelined request only once, so asking twice tells the two apart. The end comes only after the body.
     */
    private static boolean hasLeft(org.apache.coyote.Request request) {
        return request.isFinished() && available(request) == 1 && available(request) == 1;
    }

    private static int available(org.apache.coyote.Request request) {
        request.action(ActionCode.AVAILABLE, true);
        return request.getAvailable();
    }
}
