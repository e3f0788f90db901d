package io.github.headgate.internal.directory;

import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.codec.CodecException;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.http.codec.HttpMessageReader;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.util.UriUtils;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** The directory at {@code headgate.directory.url}. It follows no redirect, which would send its headers elsewhere. */
public final class HttpDirectory implements AutoCloseable {

    private static final int LONGEST_ANSWER = 64 * 1024;

    /** Node.js and Apache close a connection that is idle for five seconds, and a call sent just then would fail. */
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(4);

    private final ConnectionProvider connections = ConnectionProvider.builder("headgate-directory")
            .maxConnections(DirectoryCalls.MOST_AT_ONCE)
            .maxIdleTime(LONGEST_IDLE)
            .build();
    private final Function<byte[], @Nullable Map<?, ?>> json;
    private final WebClient client;

    /** Blocks, to load the network classes before a request waits for them. */
    public HttpDirectory(List<HttpMessageReader<?>> readers) {
        json = JsonCodec.reader(
                readers, "headgate.directory.url answers in JSON, but the application has no JSON codec. Add Jackson.");
        HttpClient http = HttpClient.create(connections);
        http.warmup().block();
        client = WebClient.builder()
                .clientConnector(new ReactorClientHttpConnector(http))
                .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(LONGEST_ANSWER))
                .build();
    }

    public ConsumerDirectory at(URI url, Map<String, String> headers) {
        String start = url + (url.getRawQuery() == null ? "?" : "&");
        return new ConsumerDirectory() {
            @Override
            public Mono<ConsumerProfile> findByKey(String keySha256) {
                return get(start + "key-sha256=" + keySha256, headers);
            }

            @Override
            public Mono<ConsumerProfile> findByPrincipal(String name) {
                return get(start + "principal=" + UriUtils.encode(name, StandardCharsets.UTF_8), headers);
            }
        };
    }

    private Mono<ConsumerProfile> get(String url, Map<String, String> headers) {
        return client.get()
                .uri(URI.create(url))
                .accept(MediaType.APPLICATION_JSON)
                .headers(sent -> sent.setAll(headers))
                .exchangeToMono(response -> switch (response.statusCode().value()) {
                    case 200 ->
                        response.bodyToMono(byte[].class)
                                .onErrorMap(
                                        DataBufferLimitException.class,
                                        tooLong -> new MalformedAnswerException("it is over 64 KB"))
                                .onErrorMap(
                                        InvalidMediaTypeException.class,
                                        unreadable -> new MalformedAnswerException("its Content-Type is malformed"))
                                .defaultIfEmpty(new byte[0])
                                .map(this::parse);
                    case 404 -> Mono.empty();
                    default -> Mono.error(new ResponseStatusException(response.statusCode()));
                });
    }

    private ConsumerProfile parse(byte[] body) {
        try {
            return ProfileParser.parse(Objects.requireNonNullElse(json.apply(body), Map.of()));
        } catch (CodecException notJson) {
            // Its message quotes the body, which may hold secrets.
            throw new MalformedAnswerException("it is not a JSON object");
        }
    }

    @Override
    public void close() {
        connections.dispose();
    }
}
