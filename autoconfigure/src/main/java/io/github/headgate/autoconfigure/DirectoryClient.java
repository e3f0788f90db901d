package io.github.headgate.autoconfigure;

import java.net.http.HttpClient;
import java.util.function.Supplier;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;

/** Makes the client that asks {@code directory.url}, at first need. It is no bean itself, since the application's own clients would take it. */
record DirectoryClient(Supplier<ClientHttpConnector> connector) {

    /** For an application that has no Reactor Netty. */
    static DirectoryClient ofTheJdk() {
        return new DirectoryClient(() -> new JdkClientHttpConnector(
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()));
    }
}
