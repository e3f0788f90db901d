package io.github.headgate.internal.servlet;

import java.util.Objects;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.VirtualThreads;

/** What only Jetty's own classes tell: where its threads are. */
public record JettyHooks(QueueProbe queue) {

    public void customize(Server server) {
        queue.watch(() -> Objects.requireNonNullElse(
                VirtualThreads.getVirtualThreadsExecutor(server.getThreadPool()), server.getThreadPool()));
    }
}
