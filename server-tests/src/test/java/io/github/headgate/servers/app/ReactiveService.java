package io.github.headgate.servers.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.spi.Limited;
import org.springframework.core.env.Environment;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Each handler asks the test's upstream, so that it answers as a gateway's route would. */
@RestController
public class ReactiveService {

    private final Relay relay;

    ReactiveService(Environment environment) {
        relay = new Relay(environment);
    }

    @RequestMapping({"/api/{what}", "/api/async/{what}", "/secure/{what}", "/tenants/{tenant}"})
    Mono<ResponseEntity<String>> call(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        return exchange.getFormData()
                .mapNotNull(form -> form.getFirst("user"))
                .map(user -> "user=" + user)
                .switchIfEmpty(DataBufferUtils.join(request.getBody()).map(bytes -> bytes.toString(UTF_8)))
                .defaultIfEmpty("")
                .flatMap(body -> Mono.fromFuture(
                        relay.call(
                                request.getPath().value(), request.getHeaders().getFirst("X-Consumer"), body),
                        true));
    }

    @Limited("attached")
    @RequestMapping("/attached")
    String attached() {
        return "ok";
    }

    @RequestMapping("/api/fail")
    String fail() {
        throw new IllegalStateException("As the test asked");
    }

    @RequestMapping(
            path = {"/api/events", "/api/chat/completions"},
            produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream(ServerHttpRequest request) {
        return relay.events(request.getPath().value());
    }
}
