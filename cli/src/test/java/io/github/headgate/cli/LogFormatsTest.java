package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Programs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.StringUtils;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;

class LogFormatsTest {

    /** Refuses the second of two requests only if its address, method, path and status are all read. */
    private static final String YAML = """
            headgate.global-policies: [p]
            headgate.policies.p:
              when: {methods: [POST], paths: [/login]}
              rate-limits: [{selectors: [ip], windows: [1/1m], charge.statuses: [404]}]
            """;

    private static final String COMMON =
            "192.0.2.7 - - [02/Mar/2026:01:00:05 +0100] \"POST /login?a=1 HTTP/1.1\" 404 12";

    private static final String KUBERNETES = "2026-03-02T00:00:09.123456789Z stdout ";
    private static final String ENVOY =
            "[2026-03-02T00:00:05.000Z] \"POST /login HTTP/2\" 404 - 154 0 226 100 \"192.0.2.7\" \"curl 8\" \"cc21d9b0\" \"shop\" \"10.0.2.1:80\"";

    static Stream<Arguments> logs() {
        return Stream.of(
                Arguments.of("", COMMON),
                Arguments.of("", "  " + COMMON + " \"-\" \"say \\\"hi\\\"\" 0.004  "),
                Arguments.of("", COMMON + " \"-\" \"a quote left open"),
                Arguments.of("", "example.com:443 " + COMMON),
                Arguments.of("", COMMON.replace(".7 ", ".7, 203.0.113.1 ")),
                Arguments.of("", "example.com:443 unknown, " + COMMON.replace(".7 ", ".7,10.0.0.1, 2001:db8::1 ")),
                Arguments.of("", KUBERNETES + "F " + COMMON),
                Arguments.of("", ENVOY),
                Arguments.of("", KUBERNETES + "F " + ENVOY),
                Arguments.of("", "envoy-1  | " + ENVOY),
                Arguments.of(
                        "",
                        KUBERNETES + "P " + ENVOY.substring(0, 40) + "\n" + KUBERNETES + "F " + ENVOY.substring(40)),
                Arguments.of(
                        "",
                        "{\"log\":\"" + COMMON.replace("\"", "\\\"")
                                + "\\n\",\"stream\":\"stdout\",\"time\":\"2026-03-02T00:00:09Z\"}"),
                Arguments.of(
                        "",
                        "[2026-03-02T00:00:05.000Z] \"POST /login HTTP/1.1\" 404 - via_upstream - \"-\" 0 12 4 3 \"-\" \"curl 8\" \"84961386\" \"shop:8000\" \"10.44.1.27:80\" inbound|8000|| 127.0.0.1:41854 10.44.1.27:80 192.0.2.7:37652 - default"),
                Arguments.of(
                        "",
                        "Mar  2 00:00:05 edge haproxy[14]: 192.0.2.7:33317 [02/Mar/2026:00:00:05.000] www~ shop/a 1/0/3/6/10 404 12 - - ---- 1/1/1/1/0 0/0 {a b} \"POST /login HTTP/1.1\""),
                Arguments.of(
                        "",
                        "2026/03/02 00:00:05.000\tINFO\thttp.log.access.log0\thandled request\t{\"request\": {\"remote_ip\": \"10.0.0.1\", \"client_ip\": \"192.0.2.7\", \"method\": \"POST\", \"uri\": \"/login\"}, \"status\": 404}"),
                Arguments.of(
                        "",
                        "{\"ClientAddr\":\"10.0.0.1:4711\",\"ClientHost\":\"192.0.2.7, 10.0.0.2\",\"DownstreamStatus\":404,\"RequestMethod\":\"POST\",\"RequestPath\":\"/login\",\"StartUTC\":\"2026-03-02T00:00:05Z\"}"),
                Arguments.of(
                        "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem sc-status cs-uri-query\n",
                        "2026-03-02\t00:00:05\tFRA2\t192.0.2.7\tPOST\td1.example\t/login\t404\t-"),
                Arguments.of(
                        "#Software: IIS\n#fields:  date time cs-method cs-uri-stem c-ip sc-status \n",
                        "2026-03-02 00:00:05 POST /login 192.0.2.7 404"),
                Arguments.of(
                        "",
                        "2026-03-02T00:00:09.1Z  INFO 7 --- [ctor-http-nio-2] reactor.netty.http.server.AccessLog      : "
                                + COMMON + " 3"),
                Arguments.of(
                        "",
                        "192.0.2.7:51234 - - [2026-03-02T01:00:05+01:00[Europe/Berlin]] \"POST /login HTTP/2.0\" 404 12 3"),
                Arguments.of(
                        "",
                        "https 2026-03-02T00:00:09.186641Z app/shop/50dc 192.0.2.7:2817 10.0.0.1:80 0.086 0.048 0.037 404 200 0 57 \"POST https://example.com:443/login HTTP/1.1\""
                                + " \"curl 8\" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 arn:group \"Root=1-5833\" \"example.com\" \"arn:cert\" 1 2026-03-02T00:00:05.000000Z \"forward\" \"-\" \"-\""),
                Arguments.of(
                        "",
                        "2026-03-02T00:00:05.000000Z shop 192.0.2.7:2817 - -1 -1 -1 404 0 0 57 \"POST http://example.com:80/login HTTP/1.1\" \"curl\" - -"),
                Arguments.of(
                        "",
                        "{\"time_iso8601\":\"2026-03-02T00:00:05+00:00\",\"host\":\"a\",\"remote_addr\":\"192.0.2.7\",\"remote_user\":\"\",\"request\":\"POST /login HTTP/1.1\",\"status\":\"404\"}"),
                Arguments.of(
                        "",
                        "{\"ts\":1772409605.0,\"request\":{\"remote_ip\":\"192.0.2.7\",\"method\":\"POST\",\"uri\":\"/login\",\"headers\":{\"Accept\":[\"*/*\",[{}]]}},\"user_id\":null,\"status\":404}"),
                Arguments.of(
                        "",
                        "{\"@timestamp\":1772409605000,\"client\":{\"ip\":\"192.0.2.7\"},\"http.request.method\":\"POST\",\"url\":{\"path\":\"/login\"},\"http\":{\"response\":{\"status_code\":404}}}"),
                Arguments.of(
                        "Timestamp, Client IP ,Method,URL,Status Code,Agent\n",
                        "2026-03-02 00:00:05, 192.0.2.7 ,POST,\"https://a/login?b=1,2\",404.0,\"say \"\"hi\"\"\""),
                Arguments.of(
                        "\uFEFFdate;time;c-ip;cs-method;cs-uri-stem;sc-status\n",
                        "2026-03-02;00:00:05;192.0.2.7;POST;/login;404"),
                Arguments.of(
                        "note\thost\ttime\tmethod\turl\tresponse\treferer\n",
                        "\t192.0.2.7\t1772409605\tPOST\t/login\t404\t\t\t"));
    }

    private static void assertRead(Run run, int requests) {
        assertThat(run.number("/skipped")).as(run.err()).isZero();
        assertThat(run.keys("p")).containsExactly("192.0.2.7 " + (requests - 1) + "/" + requests);
        assertThat(run.json().get("from").asString()).isEqualTo("2026-03-02T00:00:05Z");
    }

    @ParameterizedTest
    @MethodSource("logs")
    void everyFormatGivesTheSameRequests(String header, String line) {
        assertRead(Run.replay(YAML, header + line + "\n" + line), 2);
    }

    @Test
    void filesOfAllFormatsMayBeJoined() {
        String joined =
                logs().map(log -> log.get()[0] + "" + log.get()[1] + "\n\n").collect(Collectors.joining());

        assertRead(Run.replay(YAML, joined + joined), 2 * (int) logs().count());
    }

    @Test
    void lineEndsEncodingsAndGzipMakeNoDifference() throws IOException {
        assertRead(Run.replay(YAML, COMMON + "\r\n" + COMMON + "\r" + COMMON + "\r\n"), 3);
        assertRead(Run.replay(YAML, ("\uFEFF" + COMMON + "\r\n" + COMMON).getBytes(StandardCharsets.UTF_16LE)), 2);
        assertRead(Run.replay(YAML, (COMMON + " \"-\" \"café\"\n").repeat(2).getBytes(StandardCharsets.ISO_8859_1)), 2);
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        for (int i = 0; i < 2; i++) {
            try (OutputStream gzip = new GZIPOutputStream(parts)) {
                gzip.write((COMMON + "\r\n").repeat(10_000).getBytes(StandardCharsets.UTF_8));
            }
        }
        assertRead(Run.replay(YAML, parts.toByteArray()), 20_000);
        Run cut = Run.replay(YAML, Arrays.copyOf(parts.toByteArray(), parts.size() - 20));
        assertThat(cut.status()).isEqualTo(2);
        assertThat(cut.err()).contains("cut off");
    }

    @Test
    void aJsonArrayIsReadHoweverItIsPrinted() {
        String request =
                "{\n  \"ts\": 1772409605.000, \"ip\": \"192.0.2.7\",\n  \"request\": \"POST /login\", \"status\": 404\n}";
        String array = "[" + String.join(",", Collections.nCopies(5000, request)) + "]";

        assertRead(Run.replay(YAML, array), 5000);
        assertRead(Run.replay(YAML, " " + array.replace("\n", "")), 5000);
        assertRead(Run.replay(YAML, (request + "\r\n").repeat(2)), 2);
        assertThat(Run.replay(YAML, "[" + request + ", {\"key\": s3cret}]").err())
                .contains("JSON is broken at line 4")
                .doesNotContain("s3cret");
        assertThat(Run.replay(YAML, "[" + request + ", {\"a\": \"" + "x".repeat(700_000) + "\"}]")
                        .err())
                .contains("over 262,144 characters");
    }

    @Test
    void cloudFrontGivesTheClientsHostAndQuery() {
        String yaml = """
                spring.cloud.gateway.server.webflux.routes: [{id: a, uri: 'http://a', predicates: [Host=shop.example], metadata.headgate-policies: [p]}]
                headgate: {reveal: ['query:n'], policies.p.rate-limits: [{selectors: ['query:n'], windows: [1/1m]}]}
                """;
        String line =
                "{\"date\":\"2026-03-02\",\"time\":\"00:00:05\",\"c-ip\":\"192.0.2.7\",\"cs(Host)\":\"d1.example\",\"x-host-header\":\"shop.example\",\"cs-uri-stem\":\"/\",\"cs-uri-query\":\"n=ann\"}\n";

        assertThat(Run.replay(yaml, line.repeat(2)).keys("p"))
                .singleElement()
                .asString()
                .endsWith("ann 1/2");
    }

    @Test
    void aListOfAddressesIsPointedOut() {
        assertThat(Run.replay(YAML, COMMON).err()).doesNotContain("forwarded");
        assertThat(Run.replay(YAML, COMMON.replace(".7 ", ".7, 10.0.0.1 ")).err())
                .contains("forwarded addresses, the first is the client");
    }

    @ParameterizedTest
    @ValueSource(strings = {"12:00:01.5 INFO access", "app stdout F", "main INFO - -", "unknown, unknown - -"})
    void aWordIsNotTakenForAnAddress(String start) {
        Run run = Run.replay(YAML, COMMON + "\n" + COMMON.replace("192.0.2.7 - -", start));

        assertThat(Stream.of("/requests", "/skipped").map(run::number)).containsExactly(1L, 1L);
        assertThat(run.err()).contains("no client's address");
    }

    @Test
    void unusualColumnsAndTimesMayBeDescribed() {
        String log = "wann,wer,ip,was,status\n"
                + "02.03.2026 01:00:05,192.0.2.7,10.0.0.1,POST /login HTTP/1.1,404\n".repeat(2);
        String[] columns = {"--column", "Time=Wann, address=wer", "--column", "path=was"};

        assertThat(Run.replay(YAML, log).err()).contains("--column time=NAME");
        assertThat(Run.replay(YAML, log, columns).err()).contains("--time-format");
        assertThat(Run.replay(YAML, log, "--column", "time=when").err()).contains("no column 'when'");
        assertThat(Run.replay(YAML, log, "--column", "tim=wann").err()).contains("'tim' is no field");
        Run run = Run.replay(YAML, log, StringUtils.concatenateStringArrays(columns, new String[] {
            "--time-format", "dd.MM.yyyy HH:mm:ss", "--zone", "europe/berlin"
        }));
        assertRead(run, 2);
        assertThat(run.err())
                .contains("time=wann, address=wer, path=was, status=status; times with no zone are in Europe/Berlin");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1772409605.25| 2026-03-02T00:00:05.250Z",
                "1772409605250| 2026-03-02T00:00:05.250Z",
                "1772409605250001| 2026-03-02T00:00:05.250001Z",
                "1772409605250000001| 2026-03-02T00:00:05.250000001Z",
                "1.77240960525e+09| 2026-03-02T00:00:05.250Z",
                "804571201| 1995-07-01T04:00:01Z",
                "2026-03-02 00:00:05,25| 2026-03-02T00:00:05.250Z",
                "2026-03-02t05:30:05.5+0530| 2026-03-02T00:00:05.500Z",
                "2026-03-01 19:00:05-05| 2026-03-02T00:00:05Z",
                "2026-03-02 00:00:05.0000000019 UTC| 2026-03-02T00:00:05.000000001Z",
                "2026/03/02 00:00:05| 2026-03-02T00:00:05Z",
                "2026-03-02T01:00+01:00[Europe/Berlin]| 2026-03-02T00:00:00Z",
                "[02/MAR/2026:00:00:05.250 +0000]| 2026-03-02T00:00:05.250Z",
                "2 Mar 2026 10:00:01| 2026-03-02T10:00:01Z",
                "02-MARCH-2026, 10:00:01 +0100| 2026-03-02T09:00:01Z",
                "Mar 2, 2026 @ 10:00:01.250| 2026-03-02T10:00:01.250Z",
                "Mon, 2 Mar 2026 00:00:05 GMT| 2026-03-02T00:00:05Z"
            })
    void aTimeIsReadExactly(String time, String instant) {
        assertThat(Run.replay(YAML, "time\tip\n" + time + "\t192.0.2.7")
                        .json()
                        .get("from")
                        .asString())
                .isEqualTo(instant);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "01/02/2026 00:00:05",
                "2026-02-30 00:00:05",
                "2026-03-02",
                "2026-03-02 00:00:05 EST",
                "1.77E+09",
                "46083.5",
                "0.004",
                "20260302000005",
                "1e99",
                "-1772409605",
                "00:00:05",
                ""
            })
    void aTimeThatCouldBeMisreadIsNotRead(String time) {
        Run run = Run.replay(YAML, "time\tip\n1772409605\t192.0.2.7\n" + time + "\t192.0.2.7");

        assertThat(run.number("/skipped")).isEqualTo(1);
        assertThat(run.err()).contains("Line 3: its time");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "1772409605,192.0.2.7,/a,b,200| more columns",
                "1772409605,192.0.2.7| fewer columns",
                "1772409605,192.0.2.7,\"/a,200| left open",
                "1772409605,\"192.0.2.7 10.0.0.1\",/a,200| not one address",
                "1772409605,-,/a,200| no client",
                "1772409605,192.0.2.7,/a,OK| status",
                "1772409605,192.0.2.7,\\x16\\x03,400| no path"
            })
    void aBrokenRowIsCountedAndShown(String row, String reason) {
        Run run = Run.replay(YAML, "time,ip,path,status\n" + row + "\n1772409605,192.0.2.7,/a,200\n");

        assertThat(Stream.of("/requests", "/skipped").map(run::number)).containsExactly(1L, 1L);
        assertThat(run.err()).contains("Line 2: ", reason, row);
    }

    @Test
    void onlyTheFirstUnreadableLinesAreShownAndWithoutSecrets() {
        String log = COMMON + "\n" + "x".repeat(700_000)
                + "\nGET /a?code=s3cret b\n{\"Authorization\": \"s3cret\"\ns3cretAAAAAAAAAAAAAAAAAAAAA\n\u001b[2J\u202e\n"
                + "sixth\n".repeat(9) + COMMON;
        Run run = Run.replay(YAML, log);

        assertThat(Stream.of("/requests", "/skipped").map(run::number)).containsExactly(2L, 14L);
        assertThat(run.err())
                .contains("Line 2: it has over 262,144 characters", "Line 4: it is not one whole JSON object", "?[2J?")
                .doesNotContain("s3cret", "sixth")
                .hasSizeLessThan(1000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "Dear diary| no known format",
                "PK\\0\\0| not text",
                "{\"level\":\"info\",\"time\":1772409605}| --column address=NAME",
                "ip,time,IP| two columns",
                "time,ip| no request",
                "``| no request"
            })
    void aFileThatIsNoLogSaysWhy(String content, String why) {
        Run run = Run.replay(YAML, content.translateEscapes());

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(why);
    }

    @Test
    void aLongFileThatIsNoLogIsNotReadToItsEnd() {
        assertThat(Run.replay(YAML, "no\n".repeat(100_000) + COMMON).err()).contains("is no access log");
    }

    @Test
    void whatReactorNettyReallyWritesIsRead() {
        ByteArrayOutputStream console = new ByteArrayOutputStream();
        PrintStream standard = System.out;

        System.setOut(new PrintStream(console, true, StandardCharsets.UTF_8));
        DisposableServer server = HttpServer.create()
                .host("127.0.0.1")
                .accessLog(true)
                .handle((request, response) -> response.status(404).send())
                .bindNow();
        try {
            for (int i = 1; i <= 2; i++) {
                int lines = i;
                HttpClient.create()
                        .post()
                        .uri("http://127.0.0.1:" + server.port() + "/login")
                        .response()
                        .block();
                Programs.until(
                        "the access is logged",
                        () -> StringUtils.countOccurrencesOf(console.toString(StandardCharsets.UTF_8), "/login")
                                == lines);
            }
        } finally {
            System.setOut(standard);
            server.disposeNow();
        }

        assertThat(Run.replay(YAML, console.toByteArray()).keys("p")).containsExactly("127.0.0.1 1/2");
    }
}
