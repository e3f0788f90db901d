package io.github.headgate.sample;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import org.springframework.core.io.ClassPathResource;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** Serves the upstream, the directory and the demo's controls on a port of their own, where no policy can lock the controls out. */
final class DemoControlServer implements AutoCloseable {

    private final DisposableServer server;

    DemoControlServer(int port, int gatewayPort, DemoUpstream upstream, TrafficGenerator traffic) throws IOException {
        String page = new ClassPathResource("controls.html")
                .getContentAsString(StandardCharsets.UTF_8)
                .replace("@PORT@", Integer.toString(gatewayPort));
        DemoAccounts accounts = new DemoAccounts();
        server = HttpServer.create()
                .host("127.0.0.1")
                .port(port)
                .route(routes -> routes.get(
                                "/",
                                (request, response) -> response.header("Content-Type", "text/html")
                                        .sendString(Mono.just(ticked(ticked(page, traffic.kind()), upstream.health()))))
                        .post(
                                "/upstream/{choice}",
                                (request, response) ->
                                        choose(DemoUpstream.Health.values(), upstream::become, request, response))
                        .post(
                                "/traffic/{choice}",
                                (request, response) ->
                                        choose(TrafficGenerator.Kind.values(), traffic::play, request, response))
                        .get("/consumers", accounts::lookUp)
                        .post("/v1/chat/completions", DemoModel::answer)
                        .route(
                                request -> request.fullPath().equals("/provider"),
                                (request, response) -> response.sendString(
                                        Mono.just("served at " + LocalTime.now(ZoneOffset.UTC) + "\n")))
                        .post(
                                "/consumers/{name}/{plan}",
                                (request, response) -> response.status(
                                                accounts.enrol(
                                                                String.valueOf(request.param("name")),
                                                                String.valueOf(request.param("plan")))
                                                        ? 204
                                                        : 404)
                                        .send())
                        .get("/hello", (request, response) -> response.sendString(Mono.just("hello\n")))
                        .route(any -> true, (request, response) -> upstream.serve(response)))
                .bindNow();
    }

    private static String ticked(String page, Enum<?> choice) {
        String value = "value=\"" + nameOf(choice) + "\"";
        return page.replace(value, value + " checked");
    }

    private static String nameOf(Enum<?> choice) {
        return choice.name().replace('_', '-').toLowerCase(Locale.ROOT);
    }

    private static <E extends Enum<E>> Publisher<Void> choose(
            E[] choices, Consumer<E> apply, HttpServerRequest request, HttpServerResponse response) {
        Optional<E> chosen = Stream.of(choices)
                .filter(choice -> nameOf(choice).equalsIgnoreCase(request.param("choice")))
                .findFirst();
        chosen.ifPresent(apply);
        return response.status(chosen.isPresent() ? 204 : 404).send();
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
