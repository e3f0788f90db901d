package io.github.headgate.sample;

import java.time.Duration;
import java.util.List;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** A language model of few words, which streams in OpenAI's chat format at twenty tokens a second. */
final class DemoModel {

    private static final List<String> WORDS =
            List.of("A headgate lets as much water into the canal as the canal can carry.".split(" "));
    private static final int OUTPUT = 3 * WORDS.size();
    private static final Duration PACE = Duration.ofMillis(50);

    private DemoModel() {}

    static Publisher<Void> answer(HttpServerRequest request, HttpServerResponse response) {
        Mono<Long> input = request.receive()
                .reduce(0L, (bytes, chunk) -> bytes + chunk.readableBytes())
                .map(bytes -> bytes / 4);
        return input.flatMap(tokens -> {
            Flux<String> text = Flux.range(0, OUTPUT)
                    .delayElements(PACE)
                    .map(i -> "{\"choices\": [{\"delta\": {\"content\": \" " + WORDS.get(i % WORDS.size()) + "\"}}]}");
            String usage = "{\"choices\": [], \"usage\": {\"prompt_tokens\": " + tokens + ", \"completion_tokens\": "
                    + OUTPUT + "}}";
            return response.header("Content-Type", "text/event-stream")
                    .sendString(text.concatWithValues(usage, "[DONE]").map(data -> "data: " + data + "\n\n"))
                    .then();
        });
    }
}
