package io.github.headgate.http.models;

import static org.awaitility.Awaitility.await;

import io.github.headgate.testing.ModelFormat;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.channel.AbortedException;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/**
 * A model API in all five formats. It counts four bytes of a request as a token, and answers with as many as {@code X-Output} says.
 * {@code X-Mode} may name: {@code hold}, to stop halfway until it is released; {@code mute}, to stop before the headers; {@code bare},
 * for no usage; {@code strict}, to refuse {@code stream_options}; {@code fail}, {@code fail-once} and {@code cut}; {@code late}, to stop before a chat's usage; and {@code slow}, to take 300 ms.
 * {@code X-Answer} is JSON to answer with instead.
 */
final class ModelServer {

    static final ModelServer INSTANCE = new ModelServer();

    /** What a call looked like on arrival. */
    record Call(long nanos, String target, String acceptEncoding, String fieldMask, String body, long tokens) {}

    final List<Call> calls = new CopyOnWriteArrayList<>();
    private final Queue<Sinks.Empty<Void>> held = new ConcurrentLinkedQueue<>();
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .compress(true)
            .handle((request, response) -> request.receive()
                    .aggregate()
                    .asString(StandardCharsets.UTF_8)
                    .defaultIfEmpty("")
                    .flatMap(body -> answer(request, body, response)))
            .bindNow();

    String uri() {
        return "http://127.0.0.1:" + server.port();
    }

    private Mono<Void> answer(HttpServerRequest request, String body, HttpServerResponse response) {
        String mode = request.requestHeaders().get("X-Mode", "");
        int input = body.length() / 4;
        int output = request.requestHeaders().getInt("X-Output", 20);
        calls.add(new Call(
                System.nanoTime(),
                request.uri(),
                request.requestHeaders().get("Accept-Encoding"),
                request.requestHeaders().get("X-Goog-FieldMask"),
                body,
                input + output));
        if (mode.equals("fail") || (mode.equals("fail-once") && calls.size() == 1)) {
            return response.status(500)
                    .sendString(Mono.just("{\"error\": {\"text\": \"sorry\"}}"))
                    .then();
        }
        if (mode.equals("strict") && body.contains("stream_options")) {
            return response.status(400)
                    .sendString(Mono.just("{\"error\": \"unknown field\"}"))
                    .then();
        }
        String given = request.requestHeaders().get("X-Answer");
        if (given != null) {
            return response.header("Content-Type", "application/json")
                    .sendString(Mono.just(given.replace('\'', '"')))
                    .then();
        }
        ModelFormat format = Stream.of(ModelFormat.values())
                .filter(each -> request.uri().endsWith(each.path))
                .findFirst()
                .orElse(null);
        Mono<Void> start = mode.equals("mute") ? hold() : Mono.empty();
        if (format == null || !body.contains("\"stream\":true")) {
            String whole = format == null
                    ? "{\"usage\": {\"credits\": " + output + "}}"
                    : format.whole(input, input / 2, output);
            return start.then(response.header("Content-Type", "application/json")
                    .sendString(Mono.just(whole))
                    .then());
        }
        List<String> events = body.contains("\"include_usage\":true")
                ? format.stream(input, input / 2, output)
                : withoutUsageChunk(format.stream(input, input / 2, output));
        if (mode.equals("late")) {
            String text = String.join("", events);
            int usage = text.lastIndexOf("data: {");
            return response.header("Content-Type", format.streamType)
                    .sendString(
                            Mono.just(text.substring(0, usage)).concatWith(hold().thenReturn(text.substring(usage))))
                    .then();
        }
        Mono<?> halfway = switch (mode) {
            case "hold" -> hold();
            case "slow" -> Mono.delay(Duration.ofMillis(300));
            case "cut" -> Mono.delay(Duration.ofMillis(100)).then(Mono.error(AbortedException.beforeSend()));
            default -> Mono.empty();
        };
        String rest = String.join("", events.subList(output / 2 + 1, events.size() - (mode.equals("bare") ? 1 : 0)));
        return start.then(response.header("Content-Type", format.streamType)
                .sendString(Mono.just(String.join("", events.subList(0, output / 2 + 1)))
                        .concatWith(halfway.thenReturn(rest)))
                .then());
    }

    static List<String> withoutUsageChunk(List<String> events) {
        return events.stream()
                .map(event -> event.replaceFirst("data: .*\"choices\":\\[],\"usage\":\\{.*\n\n", ""))
                .toList();
    }

    private Mono<Void> hold() {
        Sinks.Empty<Void> gate = Sinks.empty();
        held.add(gate);
        return gate.asMono();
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
