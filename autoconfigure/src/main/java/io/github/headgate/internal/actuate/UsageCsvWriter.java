package io.github.headgate.internal.actuate;

import io.github.headgate.internal.usage.UsageCsv;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ReactiveHttpOutputMessage;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Streams a {@link UsageCsv}. The actuator would collect a {@code Flux} in memory, and read a stream on an event loop. */
public final class UsageCsvWriter implements HttpMessageWriter<UsageCsv>, WebFluxConfigurer {

    @Override
    public void configureHttpMessageCodecs(ServerCodecConfigurer configurer) {
        configurer.customCodecs().register(this);
    }

    @Override
    public List<MediaType> getWritableMediaTypes() {
        return List.of(MediaType.valueOf(UsageCsv.TYPE));
    }

    @Override
    public boolean canWrite(ResolvableType type, @Nullable MediaType mediaType) {
        return type.toClass() == UsageCsv.class;
    }

    @Override
    public Mono<Void> write(
            Publisher<? extends UsageCsv> reports,
            ResolvableType type,
            @Nullable MediaType mediaType,
            ReactiveHttpOutputMessage response,
            Map<String, Object> hints) {
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, UsageCsv.TYPE);
        return response.writeWith(Flux.from(reports).concatMap(UsageCsv::bytes).map(response.bufferFactory()::wrap));
    }
}
