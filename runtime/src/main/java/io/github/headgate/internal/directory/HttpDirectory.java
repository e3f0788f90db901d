package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.internal.body.RequestBody;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.codec.CodecException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.codec.HttpMessageReader;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.util.UriUtils;
import reactor.core.publisher.Mono;

/** The directory at {@code headgate.directory.url}. It follows no redirect, which would send its headers elsewhere. */
public final class HttpDirectory {

    private static final int LONGEST_ANSWER = 64 * 1024;

    private final Function<byte[], @Nullable Map<?, ?>> json;
    private final ClientHttpConnector client;

    /** The {@code client} must follow no redirect. */
    public HttpDirectory(List<HttpMessageReader<?>> readers, ClientHttpConnector client) {
        this.json = JsonCodec.reader(
                readers, "headgate.directory.url answers in JSON, but the application has no JSON codec. Add Jackson.");
        this.client = client;
    }

    public ConsumerDirectory at(URI url, Map<String, String> headers, Map<String, QuotaOptions> quotas) {
        return new AtUrl(quotas, url + (url.getRawQuery() == null ? "?" : "&"), headers);
    }

    /** Its methods never block. */
    final class AtUrl implements ConsumerDirectory {

        private final Map<String, QuotaOptions> quotas;
        private final String start;
        private final Map<String, String> headers;

        private AtUrl(Map<String, QuotaOptions> quotas, String start, Map<String, String> headers) {
            this.quotas = quotas;
            this.start = start;
            this.headers = headers;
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
            return client.connect(HttpMethod.GET, URI.create(start + query), request -> {
                        request.getHeaders().set(HttpHeaders.ACCEPT, MediaType.APPLICATION_JSON_VALUE);
                        headers.forEach(request.getHeaders()::set);
                        return request.setComplete();
                    })
                    .flatMap(response -> response.getBody()
                            .map(RequestBody::drain)
                            .collect(ByteArrayOutputStream::new, HttpDirectory::append)
                            .flatMap(bytes -> switch (response.getStatusCode().value()) {
                                case 200 -> Mono.just(parse(bytes.toByteArray(), quotas));
                                case 404 -> Mono.empty();
                                default -> Mono.error(new ResponseStatusException(response.getStatusCode()));
                            }));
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
}
