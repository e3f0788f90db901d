package io.github.headgate.servers.app;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Calls the test's upstream with the last segment of a path. */
final class Relay {

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String upstream;

    Relay(Environment environment) {
        upstream = environment.getRequiredProperty("upstream");
    }

    private HttpRequest.Builder to(String path, String body) {
        return HttpRequest.newBuilder(URI.create(upstream + path.substring(path.lastIndexOf('/'))))
                .POST(HttpRequest.BodyPublishers.ofString(body));
    }

    CompletableFuture<ResponseEntity<String>> call(String path, String consumer, String body) {
        HttpRequest.Builder request = to(path, body);
        if (consumer != null) {
            request.header("X-Consumer", consumer);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(answer -> ResponseEntity.status(answer.statusCode())
                        .header(
                                "Retry-After",
                                answer.headers().allValues("Retry-After").toArray(String[]::new))
                        .body(answer.body()));
    }

    /** The data of each event. */
    Flux<String> events(String path) {
        return Mono.fromFuture(
                        () -> client.sendAsync(to(path, "include_usage").build(), HttpResponse.BodyHandlers.ofLines()))
                .flatMapMany(answer -> Flux.fromStream(answer.body()).subscribeOn(Schedulers.boundedElastic()))
                .filter(line -> line.startsWith("data: "))
                .map(line -> line.substring("data: ".length()));
    }
}
