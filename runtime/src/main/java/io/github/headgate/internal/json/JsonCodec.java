package io.github.headgate.internal.json;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.Decoder;
import org.springframework.core.codec.Encoder;
import org.springframework.core.codec.Hints;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.MediaType;
import org.springframework.http.codec.DecoderHttpMessageReader;
import org.springframework.http.codec.EncoderHttpMessageWriter;
import org.springframework.http.codec.HttpMessageReader;
import org.springframework.http.codec.HttpMessageWriter;

/** Reads and writes JSON objects as maps, through the application's own codecs. */
public final class JsonCodec {

    private static final ResolvableType MAP =
            ResolvableType.forClassWithGenerics(Map.class, String.class, Object.class);

    private JsonCodec() {}

    /** {@code need} is the message of the exception, should the application have no such codec. */
    @SuppressWarnings("unchecked") // canWrite has just vouched for the type.
    public static <T> Function<T, byte[]> writer(List<HttpMessageWriter<?>> writers, String need) {
        Encoder<Object> encoder = writers.stream()
                .filter(writer ->
                        writer instanceof EncoderHttpMessageWriter && writer.canWrite(MAP, MediaType.APPLICATION_JSON))
                .map(writer -> ((EncoderHttpMessageWriter<Object>) writer).getEncoder())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(need));
        return document -> {
            DataBuffer buffer = encoder.encodeValue(
                    document,
                    DefaultDataBufferFactory.sharedInstance,
                    ResolvableType.forInstance(document),
                    MediaType.APPLICATION_JSON,
                    null);
            byte[] bytes = new byte[buffer.readableByteCount()];
            buffer.read(bytes);
            return bytes;
        };
    }

    /** The function gives null for the JSON null, and throws a {@code CodecException} for anything else but an object. It logs nothing that it reads. */
    public static Function<byte[], @Nullable Map<?, ?>> reader(List<HttpMessageReader<?>> readers, String need) {
        Decoder<?> decoder = readers.stream()
                .filter(reader ->
                        reader instanceof DecoderHttpMessageReader && reader.canRead(MAP, MediaType.APPLICATION_JSON))
                .map(reader -> ((DecoderHttpMessageReader<?>) reader).getDecoder())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(need));
        return bytes -> (Map<?, ?>) decoder.decode(
                DefaultDataBufferFactory.sharedInstance.wrap(bytes),
                MAP,
                MediaType.APPLICATION_JSON,
                Hints.from(Hints.SUPPRESS_LOGGING_HINT, true));
    }
}
