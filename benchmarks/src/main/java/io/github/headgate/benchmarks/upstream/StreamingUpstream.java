package io.github.headgate.benchmarks.upstream;

import io.github.headgate.testing.ModelFormat;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * A model that streams OpenAI's chat format as fast as it can, with a write for each event. With {@code ?joined} all go in one write,
 * with {@code ?short} there is one token, and with {@code ?megabytes=N} one event of that size comes first, and is left unfinished.
 */
public final class StreamingUpstream implements TestUpstream {

    private static final int PIECE = 8192;

    private final DisposableServer server;
    private volatile Sinks.Empty<Void> rest = Sinks.empty();

    public StreamingUpstream(int tokens) {
        List<byte[]> events = ModelFormat.OPENAI_CHAT.stream(1000, 0, tokens).stream()
                .map(StreamingUpstream::bytes)
                .toList();
        byte[] joined = bytes(String.join("", ModelFormat.OPENAI_CHAT.stream(1000, 0, tokens)));
        byte[] one = bytes(String.join("", ModelFormat.OPENAI_CHAT.stream(1000, 0, 1)));
        server = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle((request, response) -> {
                    String[] query = request.uri().replaceFirst("[^?]*\\??", "").split("=", -1);
                    Flux<byte[]> body = switch (query[0]) {
                        case "joined" -> Flux.just(joined).hide();
                        case "short" -> Flux.just(one).hide();
                        case "megabytes" ->
                            longStream(Integer.parseInt(query[1])).concatWith(Mono.just(one));
                        default -> Flux.fromIterable(events);
                    };
                    return request.receive()
                            .then()
                            .then(response.header("Content-Type", "text/event-stream")
                                    .send(body.map(Unpooled::wrappedBuffer), flushEach -> true)
                                    .then());
                })
                .bindNow();
    }

    private Flux<byte[]> longStream(int megabytes) {
        rest = Sinks.empty();
        return Flux.concat(
                Mono.just(bytes("data: {\"choices\":[{\"delta\":{\"content\":\"")),
                Mono.just(bytes(" the".repeat(PIECE / 4))).repeat(((long) megabytes << 20) / PIECE),
                rest.asMono().thenReturn(bytes("\"}}]}\n\n")));
    }

    public void finishLongStream() {
        rest.tryEmitEmpty();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public String uri() {
        return "http://127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
