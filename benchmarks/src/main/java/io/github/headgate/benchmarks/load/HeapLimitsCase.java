package io.github.headgate.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.testing.Compression;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How one client goes to a limit of {@code docs/limits.md}, as it stands with a heap of 128 MB, or to a multiple of it. */
sealed interface HeapLimitsCase {

    String name();

    /** The limit, in the case's own unit. */
    int size();

    /** As many requests as the size, each sent when the last is answered. {@code client} is as for {@link Wrk#naming}, and so is a path that ends in a slash. */
    record Flood(String name, int size, String path, String client) implements HeapLimitsCase {}

    /** As many connections at once as the size. {@code request} is given the number of each. */
    record Crowd(String name, int size, IntFunction<byte[]> request, Duration patience) implements HeapLimitsCase {
        Crowd(String name, int size, IntFunction<byte[]> request) {
            this(name, size, request, Duration.ofSeconds(3));
        }
    }

    /** One request, which is given the size. */
    record Single(String name, int size, IntFunction<byte[]> request) implements HeapLimitsCase {}

    static List<HeapLimitsCase> all() {
        byte[] nested = Compression.encode("gzip", ("{" + fields(255) + ",\"x\":").repeat(250));
        byte[] megabyte = post("/body", 1 << 21, text(1 << 20).getBytes(UTF_8));
        return List.of(
                new Flood("keys of a rule", 450_000, "/keys", "RUN .. n"),
                new Flood(
                        "addresses in its overflow",
                        3_640,
                        "/keys",
                        "RUN .. n .. string.format('\\r\\nX-Forwarded-For: 2001:db8:%x:%x::1', math.random(65535), n % 65536)"),
                new Flood("anonymous keys of a quota", 80_000, "/quota", "string.rep('x', 2000) .. RUN .. n"),
                new Flood("keys whose usual output is known", 8_400, "/tokens", "RUN .. n"),
                new Flood("unknown API keys", 10_000, "/customers", "'x\\r\\nX-API-Key: ' .. RUN .. n"),
                new Flood("combinations of policies", 4_000, "/conditions", randomConditions()),
                new Flood("segments of paths", 4_096, "/guarded/", "'x'"),
                new Crowd("waits for a turn", 512, i -> get("/slowly-paced")),
                new Crowd("waits for a place", 512, i -> get("/places?ms=600000")),
                new Crowd("waits for a permit", 512, i -> get("/permits?ms=600000")),
                new Crowd("look-ups at once", 420, i -> get("/customers", "X-API-Key: made-up-" + System.nanoTime())),
                new Crowd("stalled bodies of 1 MB", 16, i -> megabyte),
                new Crowd("stalled bodies with no byte", 512, i -> post("/body", 100, new byte[0])),
                new Crowd(
                        "stalled gzip bodies, 250 deep",
                        30,
                        i -> post("/body", nested.length + 1, nested, "Content-Encoding: gzip")),
                new Crowd("waits, look-ups and bodies together", 1_000, i -> switch (i % 10) {
                    case 0 -> megabyte;
                    case 1, 2, 3 -> get("/customers", "X-API-Key: made-up-" + System.nanoTime());
                    default -> get("/slowly-paced");
                }),
                new Crowd("bodies of 1 MB that wait", 16, i -> post("/slowly-paced", text(1 << 20))),
                new Crowd(
                        "bodies stalled for two minutes",
                        1,
                        i -> post("/body", 9, "{".getBytes(UTF_8)),
                        Duration.ofSeconds(130)),
                new Single("bytes of a body", 16_000_000, size -> chunked(text(size))),
                new Single(
                        "bytes of a gzipped body of spaces",
                        4 << 20,
                        size -> gzipped("{" + " ".repeat(size - 2) + "}")),
                new Single(
                        "depth of JSON", 256, size -> post("/body", "{\"a\":".repeat(size) + "1" + "}".repeat(size))),
                new Single("fields of an object", 65_536, size -> post("/body", "{" + fields(size) + "}")),
                new Single("bytes of a name", 8_192, size -> post("/body", "{\"" + "n".repeat(size) + "\":1}")),
                new Single(
                        "bytes of a selected value",
                        4_096,
                        size -> post("/body", "{\"email\":\"" + "v".repeat(size) + "\"}")),
                new Single(
                        "characters of a forwarded entry",
                        128,
                        size -> get("/guarded", "X-Forwarded-For: " + "1".repeat(size))),
                new Single(
                        "bytes of a POST to the endpoint",
                        512 << 10,
                        size -> post("/actuator/headgate/reports/explain", "{" + " ".repeat(size - 2) + "}")));
    }

    private static String randomConditions() {
        return IntStream.range(0, HeapLimitsRun.CONDITIONS)
                .mapToObj(i -> " .. '\\r\\nX-" + i + ": ' .. math.random(2)")
                .collect(Collectors.joining("", "'x'", ""));
    }

    private static String fields(int count) {
        return IntStream.range(0, count).mapToObj(i -> "\"f" + i + "\":1").collect(Collectors.joining(","));
    }

    private static String text(int bytes) {
        return "{\"a\":\"" + "x".repeat(bytes - 8) + "\"}";
    }

    private static String head(String requestLine, String... headers) {
        return requestLine + " HTTP/1.1\r\nHost: gateway\r\n"
                + Arrays.stream(headers).map(line -> line + "\r\n").collect(Collectors.joining());
    }

    private static byte[] get(String path, String... headers) {
        return (head("GET " + path, headers) + "\r\n").getBytes(UTF_8);
    }

    private static byte[] post(String path, String json) {
        return post(path, json.length(), json.getBytes(UTF_8));
    }

    private static byte[] gzipped(String json) {
        byte[] body = Compression.encode("gzip", json);
        return post("/body", body.length, body, "Content-Encoding: gzip");
    }

    private static byte[] chunked(String json) {
        return (head("POST /body", "Content-Type: application/json", "Transfer-Encoding: chunked") + "\r\n"
                        + Integer.toHexString(json.length()) + "\r\n" + json + "\r\n0\r\n\r\n")
                .getBytes(UTF_8);
    }

    /** It stalls if the declared length is more than the body has. */
    private static byte[] post(String path, int length, byte[] body, String... headers) {
        byte[] head = (head("POST " + path, headers) + "Content-Type: application/json\r\nContent-Length: " + length
                        + "\r\n\r\n")
                .getBytes(UTF_8);
        byte[] request = Arrays.copyOf(head, head.length + body.length);
        System.arraycopy(body, 0, request, head.length, body.length);
        return request;
    }
}
