package io.github.headgate.client;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** What selectors and conditions may read of a request, real or imagined. */
public interface Facts {

    InetAddress clientAddress();

    String method();

    PathContainer path();

    @Nullable
    String header(String name);

    @Nullable
    String query(String name);

    @Nullable
    String pathVariable(String name);
}
