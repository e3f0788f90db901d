package io.github.headgate.internal.metering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.testing.Compression;
import io.github.headgate.testing.ModelFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

public class ResponseMeterTest {

    private static BodyReceipt read(String coding, byte[] bytes, int piece) {
        ResponseMeter meter = new ResponseMeter(200, coding, Set.of("usage.credits"));
        for (int at = 0; at < bytes.length; at += piece) {
            meter.feed(Unpooled.wrappedBuffer(bytes, at, Math.min(piece, bytes.length - at)));
        }
        meter.markWhole();
        return meter.finish();
    }

    private static BodyReceipt read(String text) {
        return read("", text.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 1 << 20);
    }

    private static String counts(BodyReceipt receipt) {
        return receipt.input() + " " + receipt.tokens().cachedInput() + " " + receipt.output() + " "
                + receipt.unreportedOutput();
    }

    @ParameterizedTest
    @EnumSource
    void everyFormatIsReadWholeOrStreamedCompressedOrNotAndCutAnywhere(ModelFormat format) {
        String stream = String.join("", format.stream(900, 300, 30));
        for (String text : List.of(
                format.whole(900, 300, 30),
                stream,
                "\ufeff" + stream.replace("\r", "").replace("\n", "\r\n"))) {
            for (String coding : List.of("", "gzip", "deflate")) {
                for (int piece : List.of(1, 2, 7, 1000, 100_000)) {
                    BodyReceipt receipt = read(coding, Compression.encode(coding, text), piece);

                    assertThat(counts(receipt)).isEqualTo(format == ModelFormat.OLLAMA ? "900 0 30 0" : "900 300 30 0");
                    assertThat(receipt.reportsAllTokens()).isTrue();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStreamThatIsCutHasAnEstimateOfItsTextAndNotOfItsBytes(ModelFormat format) {
        BodyReceipt receipt = read(String.join("", format.stream(900, 0, 100).subList(0, 41)));

        assertThat(receipt.output() + receipt.unreportedOutput()).isBetween(40L, 42L);
        assertThat(receipt.input()).isEqualTo(format == ModelFormat.ANTHROPIC ? 900 : BodyReceipt.UNREPORTED);
    }

    static Stream<Arguments> shapes() {
        return Stream.of(
                Arguments.of(
                        "[{'usageMetadata':{'promptTokenCount':9,'candidatesTokenCount':1}},\r\n{'usageMetadata':{'promptTokenCount':9,'candidatesTokenCount':5}}]",
                        "9 0 5 0"),
                Arguments.of(
                        "{'data':[{'embedding':[0.1,-2e-3]}],'usage':{'prompt_tokens':8,'total_tokens':8}}", "8 0 0 0"),
                Arguments.of(
                        "data: {'usage':{'prompt_tokens':9,'completion_tokens':4}}\n\ndata: {'usage':{'prompt_tokens':0,'completion_tokens':0}}\n\ndata: {'usage':null}\n\n",
                        "9 0 4 0"),
                Arguments.of(
                        "data: {'message':{'usage':{'input_tokens':9,'output_tokens':1}}}\n\ndata: {'usage':{'input_tokens':0,'output_tokens':4}}\n\n",
                        "9 0 4 0"),
                Arguments.of(
                        "data: {'message':{'usage':{'input_tokens':9}}}\n\ndata: {'usage':{'input_tokens':20,'output_tokens':4}}\n\n",
                        "20 0 4 0"),
                Arguments.of(
                        "data: {'type':'response.failed','response':{'error':{'code':'x'},'usage':{'input_tokens':9,'output_tokens':2}}}\n\n",
                        "9 0 2 0"),
                Arguments.of("{'usage':{'prompt_tokens':40,'completion_tokens':10,'total_tokens':750}}", "40 0 710 0"),
                Arguments.of("{'results':[{'document':{'text':'a weir'}}],'usage':{'total_tokens':38}}", "38 0 0 0"),
                Arguments.of(
                        "{'usage':{'input_tokens':20,'output_tokens':5,'iterations':[{'input_tokens':900,'cache_read_input_tokens':100,'output_tokens':70},{'input_tokens':20,'output_tokens':5}],'credits':1}}",
                        "1020 100 75 0"),
                Arguments.of(
                        "{'usage':{'inputTokens':9,'cacheReadInputTokens':30,'outputTokens':4,'totalTokens':43}}",
                        "39 30 4 0"),
                Arguments.of(
                        "data: {'type':'message-end','delta':{'usage':{'billed_units':{'input_tokens':5,'output_tokens':26},'tokens':{'input_tokens':71,'output_tokens':26}}}}\n\n",
                        "71 0 26 0"),
                Arguments.of("{'usage':{'billed_units':{'input_tokens':5,'output_tokens':26}}}", "5 0 26 0"),
                Arguments.of(
                        "data: {'interaction':{'usage':{'total_input_tokens':7,'total_output_tokens':20,'total_thought_tokens':22}}}\n\n",
                        "7 0 42 0"),
                Arguments.of(
                        "data: {'choices':[],'x_groq':{'usage':{'prompt_tokens':18,'completion_tokens':556}}}\n\n",
                        "18 0 556 0"),
                Arguments.of(
                        "{'usage':{'prompt_tokens':70,'prompt_cache_hit_tokens':64,'completion_tokens':3}}",
                        "70 64 3 0"),
                Arguments.of("{'prompt_eval_count':70,'prompt_eval_cached_count':64,'eval_count':3}", "70 64 3 0"),
                Arguments.of("{'content':'a weir','tokens_predicted':40,'tokens_evaluated':13}", "13 0 40 0"),
                Arguments.of("{'input_tokens':5004}", "0 0 0 0"),
                Arguments.of(
                        "{'totalTokens':5004,'promptTokensDetails':[{'modality':'TEXT','tokenCount':5004}]}",
                        "0 0 0 0"),
                Arguments.of("{'input_tokens':5004,'text':'weir'}", "-1 0 0 1"),
                Arguments.of("{'done':true,'eval_count':4}\n", "0 0 4 0"),
                Arguments.of("data:{'usage':\rdata: {'prompt_tokens':3,\rdata: 'completion_tokens':2}}\r\r", "3 0 2 0"),
                Arguments.of("data: {'broken\n\ndata: {'usage':{'prompt_tokens':3,'completion_tokens':2}}", "3 0 2 0"),
                Arguments.of("{'a':]\n{'eval_count':2,'prompt_eval_count':3}", "3 0 2 0"),
                Arguments.of(
                        "{'logprob':-Infinity,'usage':{'prompt_tokens':3.0,'completion_tokens':2,'details':{'prompt_tokens':99}}}",
                        "3 0 2 0"),
                Arguments.of(
                        "{'choices':[{'usage':{'prompt_tokens':1}}],'x':'{\\'usage\\':{\\'prompt_tokens\\':1}}','usage':{'prompt_tokens':-5}}",
                        "-1 0 0 0"));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void theLatestRealCountAtTheRightPathWins(String text, String expected) {
        assertThat(counts(read(text))).isEqualTo(expected);
    }

    @Test
    void aReportIsFoundAmongEventsOfItsOwnLength() {
        String text = "data: {'content':' the','padding':'xxxxxxxxxxxx'}\n\n".repeat(5);
        BodyReceipt receipt = read(text + "data: {'content':'a','usage':{'credits':12345}}\n\n" + text
                + "data: {'usage':{'input_tokens':7,'output_tokens':9}}\n\n");

        assertThat(counts(receipt)).isEqualTo("7 0 9 0");
        assertThat(receipt.fields()).containsValue(12_345.0);
    }

    @Test
    void aCostFieldIsTakenFromTheLastEventThatHasIt() {
        assertThat(
                        read("data: {'usage':{'credits':2}}\n\ndata: {'usage':{'credits':'7.5'}}\n\ndata: {'usage':{'credits':null}}\n\n")
                                .fields())
                .containsExactly(Map.entry("usage.credits", 7.5));
    }

    @Test
    void anErrorBeforeAnyOutputIsNoWorkAndAnUnknownCodingIsUnreadable() {
        assertThat(read("event: error\ndata: {'type':'error','error':{'message':'Overloaded'}}\n\n")
                        .showsNoWork())
                .isTrue();
        assertThat(Stream.of("br", "gzip")
                        .map(coding -> read(coding, new byte[40], 9).result()))
                .containsOnly(BodyReceipt.Result.UNREADABLE);
    }

    @Test
    void anEventOfTheTypeErrorIsNoWorkEither() {
        assertThat(read("data: {'type':'error','code':'server_error'}\n\n").showsNoWork())
                .isTrue();
        assertThat(read("data: {'type':'error.free'}\n\n").showsNoWork()).isFalse();
    }

    @Test
    void aWholeReplyWithNoJsonToReadIsUnreadableButOneThatTheClientLeftIsNot() {
        assertThat(Stream.of(read("plain words"), read(""), read("", awsEvents("{'bytes':'e30='}"), 5)))
                .extracting(BodyReceipt::result)
                .containsOnly(BodyReceipt.Result.UNREADABLE);
        assertThat(new ResponseMeter(200, "", Set.of()).finish().result()).isEqualTo(BodyReceipt.Result.SERVED);
    }

    @Test
    void bedrocksBinaryStreamIsReadHoweverItIsCut() {
        byte[] stream = awsEvents("{'delta':{'text':'weir'}}", "", "{'usage':{'inputTokens':9,'outputTokens':4}}");

        assertThat(Stream.of(1, 5, 1000).map(piece -> counts(read("", stream, piece))))
                .containsOnly("9 0 4 0");
    }

    private static byte[] awsEvents(String... payloads) {
        ByteBuf stream = Unpooled.buffer();
        String headers = "\13:event-type\7\0\5{\n\n{[";
        for (String payload : payloads) {
            stream.writeInt(16 + headers.length() + payload.length())
                    .writeInt(headers.length())
                    .writeInt(-1);
            stream.writeCharSequence(headers + payload.replace('\'', '"') + "{{{{", StandardCharsets.US_ASCII);
        }
        return ByteBufUtil.getBytes(stream);
    }

    public static List<String> seeds() {
        return Stream.concat(
                        shapes().map(shape -> shape.get()[0].toString().replace('\'', '"')),
                        Stream.of(ModelFormat.values()).map(format -> String.join("", format.stream(9, 2, 1))))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void anyTextReportsTheSameHoweverItIsCut(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        BodyReceipt whole = read("", bytes, 1 << 20);

        assertThat(List.of(read("", bytes, 1), read("gzip", Compression.encode("gzip", text), 5)))
                .extracting(BodyReceipt::tokens, BodyReceipt::fields)
                .containsOnly(tuple(whole.tokens(), whole.fields()));
        assertThat(whole.tokens().cachedInput() + whole.tokens().cacheWrite())
                .isBetween(0L, Math.max(0, whole.input()));
        assertThat(read("deflate", bytes, 3).output()).isNotNegative();
        byte[] framed = ByteBufUtil.getBytes(
                Unpooled.wrappedBuffer(awsEvents("{}"), text.getBytes(StandardCharsets.ISO_8859_1)));
        assertThat(read("", framed, 1).tokens())
                .isEqualTo(read("", framed, 1 << 20).tokens());
    }
}
