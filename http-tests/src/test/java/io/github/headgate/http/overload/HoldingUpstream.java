package io.github.headgate.http.overload;

import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Holds each request to a path with "hold" in it until the test lets it go, and fails those with {@code ?fail}. */
final class HoldingUpstream {

    /** The request targets, in the order of their arrival. */
    final List<String> seen = new CopyOnWriteArrayList<>();

    /** The bytes of all bodies. */
    final AtomicLong received = new AtomicLong();

    private final Queue<Sinks.Empty<Void>> held = new ConcurrentLinkedQueue<>();
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .handle((request, response) -> {
                seen.add(request.uri());
                return request.receive()
                        .doOnNext(bytes -> received.addAndGet(bytes.readableBytes()))
                        .then()
                        .then(request.uri().contains("hold") ? hold() : Mono.empty())
                        .then(response.status(request.uri().contains("?fail") ? 500 : 200)
                                .sendString(Mono.just("ok"))
                                .then());
            })
            .bindNow();

    private Mono<Void> hold() {
        Sinks.Empty<Void> gate = Sinks.empty();
        held.add(gate);
        return gate.asMono();
    }

    String authority() {
        return "127.0.0.1:" + server.port();
    }

    int held() {
        return held.size();
    }

    void awaitHeld(int requests) {
        await().until(() -> held.size() == requests);
    }

    void releaseOne() {
        held.remove().tryEmitEmpty();
    }

    void releaseAll() {
        Stream.generate(held::poll).takeWhile(Objects::nonNull).forEach(Sinks.Empty::tryEmitEmpty);
    }
}
