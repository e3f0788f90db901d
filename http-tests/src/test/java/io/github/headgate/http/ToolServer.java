package io.github.headgate.http;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.boot.json.JacksonJsonParser;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** An MCP server over streamable HTTP, with no sessions, whose tools only say that they ran. */
final class ToolServer implements AutoCloseable {
    private final List<String> tools;
    private final DisposableServer server;

    ToolServer(String... tools) {
        this.tools = List.of(tools);
        this.server = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .route(routes -> routes.get(
                                "/mcp",
                                (request, response) -> response.status(405).send())
                        .post(
                                "/mcp",
                                (request, response) -> request.receive()
                                        .aggregate()
                                        .asString()
                                        .flatMap(body -> answer(new JacksonJsonParser().parseMap(body), response))))
                .bindNow();
    }

    String uri() {
        return "http://127.0.0.1:" + server.port();
    }

    private Mono<Void> answer(Map<String, Object> call, HttpServerResponse response) {
        if (!call.containsKey("id")) {
            return response.status(202).send();
        }
        Map<?, ?> params = (Map<?, ?>) call.get("params");
        String result = switch (call.get("method").toString()) {
            case "initialize" ->
                "{'protocolVersion':'" + params.get("protocolVersion")
                        + "','capabilities':{'tools':{}},'serverInfo':{'name':'tools','version':'1'}}";
            case "tools/list" ->
                tools.stream()
                        .map(name -> "{'name':'" + name + "','inputSchema':{'type':'object'}}")
                        .collect(Collectors.joining(",", "{'tools':[", "]}"));
            default -> "{'content':[{'type':'text','text':'ran " + params.get("name") + "'}]}";
        };
        String answer = "{'jsonrpc':'2.0','id':'" + call.get("id") + "','result':" + result + "}";
        return response.header("Content-Type", "application/json")
                .sendString(Mono.just(answer.replace('\'', '"')))
                .then();
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
