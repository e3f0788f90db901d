package io.github.headgate.internal.body;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.Part;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Reads a form that no route takes. Local handlers and Spring Security take it from the exchange, which reads it once for
 * all and shows nobody its bytes. So the memory is taken beforehand, by the length that the request states.
 */
final class LocalForm {

    /** Spring's default for a URL-encoded form, and for each part that it keeps in memory. */
    private static final long LARGEST_IN_MEMORY = 256 << 10;

    /** The default of Spring 7.1. */
    private static final int MOST_PARTS = 50;

    /** About what a field takes in Spring's map, beyond its text. */
    private static final int BYTES_A_FIELD = 192;

    private final ServerWebExchange exchange;
    private final FormNames names;
    private final SelectedFields.Reading reading;
    private final BodyMemory.Lease memory;

    LocalForm(ServerWebExchange exchange, SelectedFields fields, BodyMemory.Lease memory) {
        this.exchange = exchange;
        this.names = fields.formNames();
        this.reading = fields.newReading();
        this.memory = memory;
    }

    Mono<Void> read(BodyType type) {
        long stated = exchange.getRequest().getHeaders().getContentLength();
        long most = LARGEST_IN_MEMORY * (type.format() == BodyType.Format.MULTIPART ? MOST_PARTS : 1);
        memory.add(BodyScan.BYTES_AN_UPLOAD + (stated < 0 ? most : stated));
        return exchange.getFormData()
                .doOnNext(form -> form.forEach(this::readField))
                .then(exchange.getMultipartData())
                .flatMapIterable(
                        parts -> parts.values().stream().flatMap(List::stream).toList())
                .concatMap(this::readPart)
                .then()
                .onErrorMap(
                        failure -> !(failure instanceof BodyRefusedException),
                        failure -> BodyRefusedException.bad("is not a well-formed form, or is too large a one"));
    }

    private void readField(String name, List<? extends @Nullable String> values) {
        memory.add((long) BYTES_A_FIELD * values.size());
        String path = names.pathOf(name);
        for (String value : values) {
            if (path != null && value != null) {
                reading.put(path, value);
            }
        }
    }

    private Mono<Void> readPart(Part part) {
        String path = names.pathOf(part.name());
        if (path == null) {
            return Mono.empty();
        }
        return DataBufferUtils.join(part.content(), SelectedFields.LONGEST_VALUE)
                .map(RequestBody::drain)
                .defaultIfEmpty(new byte[0])
                .doOnNext(value ->
                        reading.put(path, value, BodyType.of(part.headers()).charset()))
                .then();
    }
}
