package io.github.headgate.servers;

import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Sha256;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** What every route leads to, and every handler asks. It goes by the last segment of the path. */
final class Upstream {

    static final AtomicInteger BUSY_ANSWERS = new AtomicInteger();
    static final AtomicInteger OPEN_STREAMS = new AtomicInteger();
    private static final Queue<Sinks.Empty<Void>> HELD = new ConcurrentLinkedQueue<>();
    private static final DisposableServer SERVER = HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .handle((request, response) -> request.receive()
                    .aggregate()
                    .asString()
                    .defaultIfEmpty("")
                    .flatMap(body -> Mono.from(answer(request, response, body))))
            .bindNow();

    private Upstream() {}

    static String url() {
        return "http://127.0.0.1:" + SERVER.port();
    }

    private static Publisher<Void> answer(HttpServerRequest request, HttpServerResponse response, String body) {
        String path = request.fullPath();
        return switch (path.substring(path.lastIndexOf('/') + 1)) {
            case "hold" -> hold().then(response.sendString(Mono.just("done")).then());
            case "echo" ->
                response.sendString(
                        Mono.just(request.uri() + " " + request.requestHeaders().getAll("X-Consumer") + " " + body));
            case "fail" -> response.status(500).send();
            case "busy" -> {
                BUSY_ANSWERS.incrementAndGet();
                yield response.status(503).header("Retry-After", "1").send();
            }
            case "directory" ->
                request.uri().contains(Sha256.hex("acme-key"))
                        ? response.sendString(Mono.just("{\"name\": \"acme\"}"))
                        : response.sendNotFound();
            case "events" ->
                events(
                        response,
                        Flux.interval(Duration.ZERO, Duration.ofMillis(20))
                                .map(String::valueOf)
                                .takeUntilOther(hold()));
            case "completions" ->
                events(
                        response,
                        Flux.just(
                                "{\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}",
                                body.contains("include_usage")
                                        ? "{\"choices\":[],\"usage\":{\"prompt_tokens\":700,\"completion_tokens\":77}}"
                                        : "{}",
                                "[DONE]"));
            default -> response.sendString(Mono.just("ok"));
        };
    }

    private static Publisher<Void> events(HttpServerResponse response, Flux<String> data) {
        OPEN_STREAMS.incrementAndGet();
        return response.header("Content-Type", "text/event-stream")
                .sendString(data.map(each -> "data: " + each + "\n\n"))
                .then()
                .doFinally(signal -> OPEN_STREAMS.decrementAndGet());
    }

    private static Mono<Void> hold() {
        Sinks.Empty<Void> gate = Sinks.empty();
        HELD.add(gate);
        return gate.asMono();
    }

    static void awaitHeld(int requests) {
        await().until(() -> HELD.size() == requests);
    }

    static void release() {
        Stream.generate(HELD::poll).takeWhile(Objects::nonNull).forEach(Sinks.Empty::tryEmitEmpty);
    }
}
