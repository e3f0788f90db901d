package io.github.headgate.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ReactorResourceFactory;

/** The demo on free ports. */
record Demo(ConfigurableApplicationContext context, int port, int stagePort) implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Demo start(String... settings) {
        int port = Ports.free();
        int stagePort = Ports.free();
        String[] arguments = Stream.concat(
                        Stream.of(
                                "server.port=" + port,
                                "demo.port=" + stagePort,
                                "server.shutdown=immediate",
                                "headgate.usage.file=" + Programs.scratchFile("usage.db", "")),
                        Stream.of(settings))
                .map(setting -> "--" + setting)
                .toArray(String[]::new);
        return new Demo(
                SpringApplication.run(new Class<?>[] {SampleApplication.class, OwnEventLoops.class}, arguments),
                port,
                stagePort);
    }

    String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    HttpResponse<String> get(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url(path)));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    CompletableFuture<HttpResponse<String>> post(String path, String json, String... headers) {
        return CLIENT.sendAsync(
                HttpRequest.newBuilder(URI.create(url(path)))
                        .headers(Stream.concat(Stream.of("Content-Type", "application/json"), Stream.of(headers))
                                .toArray(String[]::new))
                        .POST(HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    /** The page of the controls. */
    String stage() {
        return send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + stagePort)))
                .body();
    }

    void control(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + stagePort + path))
                .POST(HttpRequest.BodyPublishers.noBody());
        assertThat(send(request).statusCode()).isEqualTo(204);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Override
    public void close() {
        context.close();
    }

    /** Closing one demo would otherwise stop the event loops of another. */
    static class OwnEventLoops {

        @Bean
        ReactorResourceFactory ownEventLoops() {
            ReactorResourceFactory resources = new ReactorResourceFactory();
            resources.setUseGlobalResources(false);
            return resources;
        }
    }
}
