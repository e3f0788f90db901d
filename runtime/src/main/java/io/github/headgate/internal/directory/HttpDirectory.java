package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.codec.CodecException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.codec.HttpMessageReader;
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
    private final HttpClient client = HttpClient.create(connections);

    /** Blocks, to load the network classes before a request waits for them. */
    public HttpDirectory(List<HttpMessageReader<?>> readers) {
        json = JsonCodec.reader(
                readers, "headgate.directory.url answers in JSON, but the application has no JSON codec. Add Jackson.");
        client.warmup().block();
    }

    public ConsumerDirectory at(URI url, Map<String, String> headers, Map<String, QuotaOptions> quotas) {
        return new AtUrl(
                quotas,
                url + (url.getRawQuery() == null ? "?" : "&"),
                client.headers(
                        sent -> headers.forEach(sent.set(HttpHeaders.ACCEPT, MediaType.APPLICATION_JSON_VALUE)::set)));
    }

    /** Its methods never block. */
    final class AtUrl implements ConsumerDirectory {

        private final Map<String, QuotaOptions> quotas;
        private final String start;
        private final HttpClient withHeaders;

        private AtUrl(Map<String, QuotaOptions> quotas, String start, HttpClient withHeaders) {
            this.quotas = quotas;
            this.start = start;
            this.withHeaders = withHeaders;
        }

        @Override
        public Mono<ConsumerProfile> findByKey(String keySha256) {
            return get("key-sha256=" + keySha256);
        }

        @Override
        public Mono<ConsumerProfile> findByPrincipal(String name) {
            return get("principal=" + UriUtils.encode(name, StandardCharsets.UTF_8));
        }

        @Override
        public Mono<ConsumerProfile> findGroup(String name) {
            return get("group=" + UriUtils.encode(name, StandardCharsets.UTF_8));
        }

        private Mono<ConsumerProfile> get(String query) {
            return withHeaders
                    .get()
                    .uri(URI.create(start + query))
                    .response((response, body) -> body.asByteArray()
                            .collect(ByteArrayOutputStream::new, HttpDirectory::append)
                            .flatMap(bytes -> switch (response.status().code()) {
                                case 200 -> Mono.just(parse(bytes.toByteArray(), quotas));
                                case 404 -> Mono.empty();
                                default ->
                                    Mono.error(new ResponseStatusException(HttpStatusCode.valueOf(
                                            response.status().code())));
                            }))
                    .singleOrEmpty();
        }
    }

    private static void append(ByteArrayOutputStream answer, byte[] more) {
        if (answer.size() + more.length > LONGEST_ANSWER) {
            throw new MalformedAnswerException("it is over 64 KB");
        }
        answer.writeBytes(more);
    }

    private ConsumerProfile parse(byte[] body, Map<String, QuotaOptions> quotas) {
        try {
            return ProfileParser.parse(Objects.requireNonNullElse(json.apply(body), Map.of()), quotas);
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
