package io.github.headgate.servers.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.spi.Limited;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.env.Environment;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** Each handler asks the test's upstream, so that it answers as a gateway's route would. */
@RestController
public class ServletService {

    private final Relay relay;

    ServletService(Environment environment) {
        relay = new Relay(environment);
    }

    @RequestMapping({"/api/{what}", "/secure/{what}", "/tenants/{tenant}"})
    ResponseEntity<String> blocking(HttpServletRequest request) throws IOException {
        String body = request.getParameter("user") != null
                ? "user=" + request.getParameter("user")
                : new String(request.getInputStream().readAllBytes(), UTF_8);
        return relay.call(request.getRequestURI(), request.getHeader("X-Consumer"), body)
                .join();
    }

    @Limited("attached")
    @RequestMapping("/attached")
    String attached() {
        return "ok";
    }

    @RequestMapping("/api/async/{what}")
    CompletableFuture<ResponseEntity<String>> async(HttpServletRequest request) {
        return relay.call(request.getRequestURI(), null, "");
    }

    @RequestMapping("/api/fail")
    String fail() {
        throw new IllegalStateException("As the test asked");
    }

    @RequestMapping(
            path = {"/api/events", "/api/chat/completions"},
            produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream(HttpServletRequest request) {
        return relay.events(request.getRequestURI());
    }
}
