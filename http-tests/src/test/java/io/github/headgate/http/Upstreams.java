package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.client.WireMock;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** WireMock for scripted answers, and a second server for what it cannot do: hold a request, stream, or speak WebSocket. */
public final class Upstreams {

    static final WireMockServer MOCK = new WireMockServer(WireMockConfiguration.options()
            .dynamicPort()
            .bindAddress("127.0.0.1")
            .containerThreads(60)
            .maxRequestJournalEntries(1000));

    private static final Queue<Sinks.Empty<Void>> HELD = new ConcurrentLinkedQueue<>();

    private static final DisposableServer LIVE = HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .route(routes -> routes.get(
                            "/live/hold",
                            (request, response) -> hold().then(response.sendString(Mono.just("done"))
                                    .then()))
                    .get("/live/events", (request, response) -> events(response, Mono.just("data: first\n\n")))
                    .get("/live/silent-events", (request, response) -> events(response, Mono.empty()))
                    .ws("/live/socket", (in, out) -> out.sendString(in.receive().asString()))
                    .route(
                            any -> true,
                            (request, response) -> request.receive()
                                    .then()
                                    .then(response.sendString(Mono.just("ok")).then())))
            .bindNow();

    static {
        MOCK.start();
        reset();
    }

    private Upstreams() {}

    public static String mock() {
        return "http://127.0.0.1:" + MOCK.port();
    }

    public static String live() {
        return "http://127.0.0.1:" + LIVE.port();
    }

    /** One route, "any", that sends everything to the second server. */
    public static String oneRoute() {
        return "spring.cloud.gateway.server.webflux.routes: [{id: any, uri: '" + live()
                + "', predicates: ['Path=/**']}]\n";
    }

    public static void reset() {
        release();
        MOCK.resetAll();
        answer(aResponse().withBody("ok"));
    }

    public static void answer(ResponseDefinitionBuilder response) {
        MOCK.stubFor(WireMock.any(anyUrl()).willReturn(response));
    }

    /** The next request gets this answer, and later ones the usual. */
    public static void answerOnce(ResponseDefinitionBuilder response) {
        MOCK.stubFor(WireMock.any(anyUrl())
                .inScenario("once")
                .whenScenarioStateIs("Started")
                .willSetStateTo("over")
                .willReturn(response));
    }

    public static int calls() {
        return MOCK.getAllServeEvents().size();
    }

    /** The header of each call to the mock, in order; null where a call had none. */
    public static List<String> headersOfCalls(String name) {
        List<String> values = new ArrayList<>();
        MOCK.getAllServeEvents().forEach(call -> values.add(0, call.getRequest().getHeader(name)));
        return values;
    }

    public static void awaitHeld(int requests) {
        await().until(() -> HELD.size() == requests);
    }

    public static void release() {
        Stream.generate(HELD::poll).takeWhile(Objects::nonNull).forEach(Sinks.Empty::tryEmitEmpty);
    }

    private static Mono<Void> hold() {
        Sinks.Empty<Void> gate = Sinks.empty();
        HELD.add(gate);
        return gate.asMono();
    }

    private static Publisher<Void> events(HttpServerResponse response, Mono<String> first) {
        return response.header("Content-Type", "text/event-stream")
                .sendHeaders()
                .sendString(first.concatWith(hold().thenReturn("data: last\n\n")));
    }
}
