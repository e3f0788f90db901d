package io.github.headgate.internal.body;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.testing.Compression;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

public class RequestBodyTest {

    private static final String JSON = "application/json";
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String PARTS = "multipart/form-data; boundary=b";

    private final BodyMemory memory = new BodyMemory(16 << 20);
    private ServerWebExchange exchange;
    private RequestBody body;

    /** Gives the field's value, or the state of the refusal. */
    private String read(String target, String type, String coding, byte[] bytes, int piece, Set<String> fields) {
        MockServerHttpRequest.BodyBuilder request =
                MockServerHttpRequest.post(target).header("Content-Type", type);
        Flux<DataBuffer> chunks = Flux.range(0, (bytes.length + piece - 1) / piece)
                .map(i -> DefaultDataBufferFactory.sharedInstance.wrap(
                        Arrays.copyOfRange(bytes, i * piece, Math.min(bytes.length, (i + 1) * piece))));
        exchange = MockServerWebExchange.from(
                (coding.isEmpty() ? request : request.header("Content-Encoding", coding)).body(chunks));
        body = new RequestBody(exchange, new RequestView.BodyNeeds(fields, true), memory);
        RequestView.BodyProblem problem = body.read(true, true).block();
        return problem == null
                ? String.valueOf(body.field("user.email"))
                : problem.reason().name();
    }

    private String read(String type, String text, int piece) {
        String found = read("/", type, "", text.getBytes(StandardCharsets.UTF_8), piece, Set.of("user.email"));
        IncomingBody.release(exchange);
        return found;
    }

    private static String part(String name, String value) {
        return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n";
    }

    static Stream<Arguments> bodies() {
        return Stream.of(
                Arguments.of(JSON, "{'email':'no','user':{'email':'a@b'}}", "a@b"),
                Arguments.of(JSON, "\ufeff {'User':{'\\u0045MAIL':'\\u0061\\/\\ud83d\\ude00é'}} ", "a/😀é"),
                Arguments.of(JSON, "{'user':{'email':70e-1}}", "7"),
                Arguments.of(JSON, "{'user':{'email':null},'x':{'user':{'email':'no'}}}", "null"),
                Arguments.of(JSON, "", "null"),
                Arguments.of("text/plain", "{'user':{'email':'a@b'}}", "a@b"),
                Arguments.of(FORM, "{'user':{'email':'a@b'}}", "a@b"),
                Arguments.of(FORM, "x=%zz&user.email=a%40b+c&&y", "a@b c"),
                Arguments.of(FORM, "user%5Bemail%5D=a@b", "a@b"),
                Arguments.of(PARTS, part("x", "y") + part("user.email", "a@b") + "--b--\r\n", "a@b"),
                Arguments.of(PARTS, part("user.email", "y") + part("user.email", "a@b") + "--b--\r\n", "BAD_BODY"),
                Arguments.of(PARTS, part("user.email", "y"), "BAD_BODY"),
                Arguments.of(FORM, "user.email=a&USER.email=b", "BAD_BODY"),
                Arguments.of(FORM, "user[email][]=a", "BAD_BODY"),
                Arguments.of(FORM, "user.email=%zz", "BAD_BODY"),
                Arguments.of(FORM, "{'user':{'email':'a'},'x':'&user.email=b&'}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':'a','email':'b'}}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':'a'},'USER':{}}", "BAD_BODY"),
                Arguments.of(JSON, "{'x':[{'y':1,'\\u0079':2}]}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':['a']}}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':'" + " ".repeat(5000) + "a'}}", "BAD_BODY"),
                Arguments.of(JSON, "{}{'user':{'email':'a'}}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':'a'}", "BAD_BODY"),
                Arguments.of(JSON, "{'a':01}", "BAD_BODY"),
                Arguments.of(JSON, "{'a':1,}", "BAD_BODY"),
                Arguments.of(JSON, "[".repeat(257) + "]".repeat(257), "BAD_BODY"),
                Arguments.of(JSON, "[".repeat(256) + "]".repeat(256), "null"),
                Arguments.of(JSON + ";charset=utf-16", "{}", "BAD_BODY"),
                Arguments.of("json", "{}", "BAD_BODY"),
                Arguments.of("text/xml", "<email>a</email>", "BAD_BODY"));
    }

    @ParameterizedTest
    @MethodSource("bodies")
    void aFieldHasOneValueInEverySpellingOrTheBodyIsRefused(String type, String text, String expected) {
        for (int piece : List.of(1, 3, 100_000)) {
            assertThat(read(type, text.replace('\'', '"'), piece)).isEqualTo(expected);
        }
        assertThat(memory.used()).isZero();
    }

    @Test
    void theQueryIsPartOfAFormAndACompressedBodyIsReadUnlessItIsABomb() {
        Set<String> fields = Set.of("user.email");
        String json = "{\"user\":{\"email\":\"a\"}}";

        assertThat(read("/?user.email=a", FORM, "", new byte[0], 1, fields)).isEqualTo("a");
        assertThat(read("/?user.email=a", FORM, "", Compression.encode("", "user.email=b"), 1, fields))
                .isEqualTo("BAD_BODY");
        assertThat(read("/", JSON, "gzip", Compression.encode("gzip", json), 1, fields))
                .isEqualTo("a");
        assertThat(read("/", JSON, "gzip", Compression.encode("", json), 1, fields))
                .isEqualTo("BAD_BODY");
        assertThat(read("/", JSON, "br", Compression.encode("", json), 1, fields))
                .isEqualTo("BAD_BODY");
        assertThat(read("/", JSON, "gzip", Compression.encode("gzip", " ".repeat(7 << 20) + json), 8192, fields))
                .isEqualTo("BODY_TOO_LARGE");
    }

    @Test
    void largeBodiesShareABoundAndLeaveRoomForSmallOnes() {
        byte[] large = Compression.encode("", "\"" + "x".repeat(7 << 20) + "\"");
        assertThat(read(JSON, " ".repeat(9 << 20), 8192)).isEqualTo("BODY_TOO_LARGE");
        assertThat(read("/", JSON, "", large, 8192, Set.of())).isEqualTo("null");
        ServerWebExchange first = exchange;

        assertThat(read("/", JSON, "", large, 8192, Set.of())).isEqualTo("NO_ROOM_FOR_BODY");
        ServerWebExchange second = exchange;
        assertThat(read(FORM, "user.email=a", 8192)).isEqualTo("a");

        IncomingBody.release(first);
        IncomingBody.release(second);
        assertThat(memory.used()).isZero();
    }

    private Prompt prompt(String text) {
        assertThat(read("/", JSON, "", Compression.encode("", text.replace('\'', '"')), 4096, Set.of()))
                .isEqualTo("null");
        return body.prompt();
    }

    @Test
    void theLargestDeclaredOutputCounts() {
        assertThat(Stream.of(
                                "{'max_tokens':10,'max_completion_tokens':70}",
                                "{'max_output_tokens':70,'max_tokens':null}",
                                "{'generationConfig':{'maxOutputTokens':70}}",
                                "{'options':{'num_predict':70}}",
                                "{'n':2,'max_tokens':35}")
                        .map(text -> prompt(text).declaredOutput()))
                .containsOnly(70L);
        assertThat(prompt("{'options':{'num_predict':-1},'x':{'max_tokens':5}}").declaredOutput())
                .isEqualTo(Prompt.UNDECLARED);
    }

    @Test
    void anImageIsNotCountedAsText() {
        Prompt prompt = prompt("{'messages':[{'content':[{'text':'" + " the".repeat(500)
                + "'},{'image_url':{'url':'data:image/png;base64," + "QUJD".repeat(500_000) + "'}}]}]}");

        assertThat(prompt.tokens()).isBetween(1500L, 1520L);
        assertThat(prompt.leastTokens()).isBetween(200L, 500L);
    }

    public static List<String> seeds() {
        return bodies().map(each -> each.get()[1].toString().replace('\'', '"'))
                .filter(text -> text.length() < 200)
                .toList();
    }

    /** Jackson is the judge of what is JSON, and of what a field holds. */
    @ParameterizedTest
    @MethodSource("seeds")
    public void anyTextIsReadAsJacksonReadsItHoweverItIsCut(String text) {
        String found = read(JSON, text, 100_000);

        assertThat(read(JSON, text, 1)).isEqualTo(found);
        assertThat(read(PARTS, text, 1)).isEqualTo(read(PARTS, text, 100_000));
        assertThat(read(FORM, text, 1)).isEqualTo(read(FORM, text, 100_000));
        int start = Math.max(0, text.indexOf('{'));
        if (!found.equals("BAD_BODY")
                && text.startsWith("{", start)
                && text.substring(0, start).matches("[ \ufeff]*")) {
            String sent = new String(text.substring(start).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
            JsonNode email = JsonMapper.shared().readTree(sent).path("user").path("email");
            if (email.isString() && !found.contains("\ufffd")) {
                assertThat(found).isEqualTo(email.asString());
            }
        }
    }
}
