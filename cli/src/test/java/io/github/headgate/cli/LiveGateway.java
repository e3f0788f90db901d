package io.github.headgate.cli;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.spi.RejectionListener;
import io.github.headgate.testing.ManualClock;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** A real gateway whose clocks show the time of each request that it is sent. Its upstream answers with the status that it is told. */
final class LiveGateway implements AutoCloseable {

    private final DisposableServer upstream = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) ->
                    response.status(request.requestHeaders().getInt("X-Status")).send())
            .bindNow();
    private final Queue<String> refusals = new ConcurrentLinkedQueue<>();
    private final ManualClock clock = new ManualClock();
    private final ConfigurableApplicationContext context;

    @SpringBootConfiguration
    @EnableAutoConfiguration
    static class Application {

        @Bean
        Ticker ticker(Clock clock) {
            return () -> clock.millis() * 1_000_000;
        }

        /** What the gateway answers by itself, such as a request that no route takes, must have the log's status too. */
        @Bean
        WebFilter loggedStatus() {
            return (exchange, chain) -> {
                int status = Integer.parseInt(exchange.getRequest().getHeaders().getFirst("X-Status"));
                exchange.getResponse()
                        .beforeCommit(() ->
                                Mono.fromRunnable(() -> exchange.getResponse().setRawStatusCode(status)));
                return chain.filter(exchange);
            };
        }

        /** Stands in for Spring Security. */
        @Bean
        WebFilter login() {
            return (exchange, chain) -> chain.filter(exchange.mutate()
                    .principal(
                            Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"))
                                    .map(name -> () -> name))
                    .build());
        }
    }

    LiveGateway(String yaml, Instant start, Path usageFile) {
        clock.set(start.toString());
        context = new SpringApplicationBuilder(Application.class)
                .initializers(made -> made.getBeanFactory().registerSingleton("clock", clock))
                .initializers(made -> made.getBeanFactory().registerSingleton("listener", (RejectionListener)
                        (exchange, refusal) -> Mono.fromRunnable(() -> refusals.add(refusal.policy()))))
                .properties(
                        "spring.config.location="
                                + Programs.scratchFile("gateway.yml", yaml).toUri(),
                        "upstream=" + upstream.port(),
                        "headgate.usage.file=" + usageFile,
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "spring.cloud.compatibility-verifier.enabled=false",
                        "headgate.client.trusted-proxies=127.0.0.1")
                .run();
    }

    /** The policy that refuses the request, if any. It is written by hand, because no client sends every target that a log has. */
    Optional<String> send(LogEntry entry) throws IOException {
        clock.set(Instant.EPOCH.plusNanos(entry.time()).toString());
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                context.getEnvironment().getRequiredProperty("local.server.port", Integer.class))) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream()
                    .write(
                            "%s %s HTTP/1.1\r\nHost: %s\r\nX-Forwarded-For: %s\r\nX-Status: %d\r\n%sConnection: close\r\n\r\n"
                                    .formatted(
                                            entry.method(),
                                            entry.target(),
                                            entry.host().isEmpty() ? "www.example.com" : entry.host(),
                                            entry.address(),
                                            entry.status(),
                                            entry.user().isEmpty() ? "" : "X-User: " + entry.user() + "\r\n")
                                    .getBytes(StandardCharsets.UTF_8));
            socket.getInputStream().readAllBytes();
            return Optional.ofNullable(refusals.poll());
        }
    }

    @Override
    public void close() {
        context.close();
        upstream.disposeNow();
    }
}
