package io.github.headgate.internal.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class UsageChunkFilterTest {

    @ParameterizedTest
    @CsvSource({"1, false", "7, true", "5000, false", "100000, true"})
    void onlyTheChunkWithNothingButUsageIsLeftOutHoweverTheStreamIsCut(int piece, boolean returns) {
        String end = returns ? "\r\n\r\n" : "\n\n";
        String before = String.join(
                end,
                "data: {'choices':[],'prompt_filter_results':[],'usage':null}",
                "data: {'choices':[{'delta':{'content':'é \\'usage\\':{" + "x".repeat(20_000) + "'}}],'usage':{}}",
                "data: {'choices': [ {'finish_reason':'stop'}],'usage':{'total_tokens':9}}",
                "");
        byte[] stream = (before + "data: {'choices':[], 'usage': {'total_tokens':9}}" + end + "data: [DONE]")
                .replace('\'', '"')
                .getBytes(StandardCharsets.UTF_8);

        Flux<ByteBuf> pieces = Flux.range(0, (stream.length + piece - 1) / piece)
                .map(n -> Unpooled.wrappedBuffer(stream, n * piece, Math.min(piece, stream.length - n * piece)));

        assertThat(UsageChunkFilter.filter(pieces)
                        .reduce(Unpooled.buffer(), ByteBuf::writeBytes)
                        .block()
                        .toString(StandardCharsets.UTF_8))
                .isEqualTo(before.replace('\'', '"') + "data: [DONE]");
    }
}
