package io.github.headgate.internal.body;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.testing.Compression;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

public class RequestBodyTest {

    private static final String JSON = "application/json";
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String PARTS = "multipart/form-data; boundary=b";

    private final BodyMemory memory = new BodyMemory(38 << 20, 16 << 20);
    private String client = "pat";
    private ServerWebExchange exchange;
    private RequestBody body;

    private Mono<RequestView.BodyProblem> begin(
            String target, String type, String coding, byte[] bytes, int piece, Set<String> fields) {
        MockServerHttpRequest.BodyBuilder request =
                MockServerHttpRequest.post(target).header("Content-Type", type).contentLength(bytes.length);
        Flux<DataBuffer> chunks = Flux.range(0, (bytes.length + piece - 1) / piece)
                .map(i -> DefaultDataBufferFactory.sharedInstance.wrap(
                        Arrays.copyOfRange(bytes, i * piece, Math.min(bytes.length, (i + 1) * piece))));
        exchange = MockServerWebExchange.from(
                (coding.isEmpty() ? request : request.header("Content-Encoding", coding)).body(chunks));
        body = new RequestBody(exchange, new RequestView.BodyNeeds(fields, true), client, memory);
        return body.read(true, true);
    }

    /** Gives the field's value, or the state of the refusal. */
    private String read(String target, String type, String coding, byte[] bytes, int piece, Set<String> fields) {
        RequestView.BodyProblem problem =
                begin(target, type, coding, bytes, piece, fields).block();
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
                Arguments.of(JSON + ";CHARSET=utf-7", "{}", "BAD_BODY"),
                Arguments.of(JSON + ";charset=iso-8859-1", "{'user':{'email':'a'},'x':'é'}", "a"),
                Arguments.of(JSON + ";charset=iso-8859-1", "{'user':{'email':'é'}}", "BAD_BODY"),
                Arguments.of(JSON, "{'user':{'email':'\\ud83d'}}", "BAD_BODY"),
                Arguments.of(JSON, "[{'user':{}},{'user':{'email':'a'}}]", "BAD_BODY"),
                Arguments.of(JSON, "{'user':[1,[{'x':{}},{'email':'a'}]]}", "BAD_BODY"),
                Arguments.of(JSON, "[{'user':{'id':1}},{'user':[2],'x':{'user':{'email':'no'}}}]", "null"),
                Arguments.of(JSON, "{'x':[{'user':{'email':'no'}}],'user':{'y':[{}],'email':'a'}}", "a"),
                Arguments.of(FORM, "[{'user':{'email':'a'}}]", "BAD_BODY"),
                Arguments.of(FORM, "\0{\0}", "BAD_BODY"),
                Arguments.of("", "{'x':'&user[email]=a&'}", "a"),
                Arguments.of(FORM + "+json", "{'user':{'email':'a'},'x':'&user.email=b&'}", "BAD_BODY"),
                Arguments.of(FORM, "x=1;user.email=a", "a"),
                Arguments.of(FORM, "user.email=a;x=1", "BAD_BODY"),
                Arguments.of(FORM, "user.%u0065mail=a", "a"),
                Arguments.of(FORM, "user[tags][]=x&user[email_2]=y&_user.email=on&user[a].b=c==&user.email=a", "a"),
                Arguments.of(FORM, "x=1&[user][email]=a", "BAD_BODY"),
                Arguments.of(FORM, "x=1&[user]x[email]=a", "BAD_BODY"),
                Arguments.of(FORM, "x=1&[user]x=[email]=a", "BAD_BODY"),
                Arguments.of(FORM, "!user.email=a", "BAD_BODY"),
                Arguments.of(FORM, "user[%27email%27]=a", "BAD_BODY"),
                Arguments.of(FORM, "user[email]%00x=a", "BAD_BODY"),
                Arguments.of(FORM, "+".repeat(13_000) + "user[email]=a", "BAD_BODY"),
                Arguments.of(FORM, "{'x':'" + "x".repeat(13_000) + "','user':{'email':'a'}}", "a"),
                Arguments.of(FORM, "_charset_=UTF-8&user.email=%C3%A9", "é"),
                Arguments.of(FORM, "_charset_=UTF-16&user.email=a", "BAD_BODY"),
                Arguments.of(FORM, "user.email=%E9", "BAD_BODY"),
                Arguments.of(FORM + "; charset=ISO-8859-1", "user.email=%E9", "é"),
                Arguments.of(FORM + "; charset=ISO-8859-1", "user.email=%C3%A9", "BAD_BODY"),
                Arguments.of(PARTS, "\r\n" + part("user[email]", "é").replace("\"", "") + "--b--", "é"),
                Arguments.of(PARTS, part("\\\"".repeat(4000), "") + part("user.email", "a") + "--b--", "a"),
                Arguments.of(PARTS, part("user.email", "a".repeat(4096)) + "--b--", "a".repeat(4096)),
                Arguments.of(PARTS, part("user.email", "a".repeat(4097)) + "--b--", "BAD_BODY"),
                Arguments.of(PARTS, part("x", "\n" + part("user.email", "a")) + "--b--", "BAD_BODY"),
                Arguments.of(PARTS, part("x", "y") + "--b--\r\n" + part("user.email", "a") + "--b--", "BAD_BODY"),
                Arguments.of(PARTS, part("x\"; name*=\"user.email", "a") + "--b--", "BAD_BODY"),
                Arguments.of(PARTS, part("=?UTF-8?Q?user.email?=", "a") + "--b--", "BAD_BODY"),
                Arguments.of(
                        PARTS, part("x\"\r\nContent-Type: multipart/mixed; boundary=\"c", "") + "--b--", "BAD_BODY"),
                Arguments.of(PARTS + "; BOUNDARY=c", part("user.email", "a") + "--b--", "BAD_BODY"),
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
        assertThat(read("/?user.email=a", JSON, "", Compression.encode("", "{}"), 1, fields))
                .isEqualTo("a");
        assertThat(read("/?user.email=a", JSON, "", Compression.encode("", json), 1, fields))
                .isEqualTo("a");
        assertThat(read("/?user.email=b", JSON, "", Compression.encode("", json), 1, fields))
                .isEqualTo("BAD_BODY");
        assertThat(read("/?user.name=a", FORM, "", new byte[0], 1, Set.of("user_name")))
                .isEqualTo("BAD_BODY");
        assertThat(read("/", FORM, "gzip", Compression.encode("gzip", "user.email=a"), 1, fields))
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

    private String keep(String sender, int length, List<ServerWebExchange> kept) {
        client = sender;
        byte[] json = Compression.encode("", "\"" + "x".repeat(length - 2) + "\"");
        String found = read("/", JSON, "", json, 1400, Set.of());
        kept.add(exchange);
        if (!found.equals("null")) {
            IncomingBody.release(exchange);
        }
        return found;
    }

    @Test
    void aClientHasRoomForTheLargestBodyAndLeavesRoomForOthers() {
        List<ServerWebExchange> kept = new ArrayList<>();
        BodyMemory.Lease dryRun = memory.lease("pat", false);
        assertThat(dryRun.tryAdd(1800 << 10)).isTrue();
        assertThat(dryRun.tryAdd(1 << 20)).isFalse();

        assertThat(keep("pat", (16 << 20) + 1, kept)).isEqualTo("BODY_TOO_LARGE");
        assertThat(keep("pat", 16 << 20, kept)).isEqualTo("null");
        assertThat(keep("pat", 1 << 20, kept)).isEqualTo("NO_ROOM_FOR_BODY");
        assertThat(keep("sam", 8 << 20, kept)).isEqualTo("null");
        assertThat(keep("kim", 2 << 20, kept)).isEqualTo("NO_ROOM_FOR_BODY");
        assertThat(keep("kim", 64 << 10, kept)).isEqualTo("null");

        kept.forEach(IncomingBody::release);
        dryRun.close();
        assertThat(memory.used()).isZero();
    }

    @Test
    void aCompressedBodyIsNotScannedOnTheThreadThatBringsItAndWaitsOnlyForItsOwnClient() {
        CompletableFuture<Void> busy = new CompletableFuture<>();
        new ClientTurns("sam").execute(busy::join);
        byte[] gzip = Compression.encode("gzip", "{\"user\":{\"email\":\"a\"}}");

        CompletableFuture<RequestView.BodyProblem> waiting;
        try {
            client = "sam";
            waiting = begin("/", JSON, "gzip", gzip, 8192, Set.of()).toFuture();
            client = "pat";
            assertThat(read("/", JSON, "gzip", gzip, 8192, Set.of("user.email")))
                    .isEqualTo("a");
            assertThat(waiting).isNotDone();
        } finally {
            busy.complete(null);
        }
        assertThat(waiting.join()).isNull();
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

    @Test
    void base64IsKnownByItsShapeAndAnImageByItsUrl() {
        String base64 = "QUJD".repeat(250_000);
        assertThat(prompt("{'source':{'bytes':'" + base64 + "'},'result':'" + base64 + "'}")
                        .tokens())
                .isBetween(2000L, 2010L);
        assertThat(prompt("{'prompt':'" + base64 + "'}").tokens()).isEqualTo(250_000);
        assertThat(prompt("{'a':[" + "{'image_url':{'url':'https://example.com/a.png'}},".repeat(10)
                                + "{'input':{'url':'b'}}]}")
                        .tokens())
                .isBetween(10_000L, 10_030L);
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
