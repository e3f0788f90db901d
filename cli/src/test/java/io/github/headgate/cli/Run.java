package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.testing.Programs;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One run of the command line, in this process. */
record Run(int status, String out, String err) {

    static Run of(String... args) {
        return withInput(new byte[0], () -> 0, args);
    }

    static Run withInput(byte[] input, Ticker ticker, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = HeadgateCommand.run(
                new ByteArrayInputStream(input), new PrintWriter(out), new PrintWriter(err), ticker, args);
        return new Run(status, out.toString(), err.toString());
    }

    static String file(String name, String content) {
        return Programs.scratchFile(name, content).toString();
    }

    /** With {@code --json}, and the log on standard input. */
    static Run replay(String yaml, String log, String... options) {
        return replay(yaml, log.getBytes(StandardCharsets.UTF_8), options);
    }

    static Run replay(String yaml, byte[] log, String... options) {
        return withInput(
                log,
                () -> 0,
                Stream.concat(
                                Stream.of("replay", "--json", "--config", file("application.yml", yaml), "-"),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    /** A line of the common format, so many seconds into 2 March 2026. */
    static String line(String address, String user, long second, String request, int status) {
        String time = DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.ENGLISH)
                .format(Instant.parse("2026-03-02T00:00:00Z")
                        .plusSeconds(second)
                        .atZone(ZoneOffset.UTC));
        return "%s - %s [%s] \"%s HTTP/1.1\" %d 12\n".formatted(address, user, time, request, status);
    }

    static String line(String address, long second) {
        return line(address, "-", second, "GET /", 200);
    }

    JsonNode json() {
        assertThat(status).as(err).isZero();
        return JsonMapper.shared().readTree(out);
    }

    long number(String pointer) {
        return json().requiredAt(pointer).asLong();
    }

    /** Each as {@code KEY REFUSED/REQUESTS}. */
    List<String> keys(String policy) {
        return json().requiredAt("/policies/" + policy + "/keys")
                .valueStream()
                .map(key -> key.get("key").asString() + " " + key.get("refused") + "/" + key.get("requests"))
                .toList();
    }

    String notJudged() {
        return json().get("notJudged").valueStream().map(JsonNode::asString).collect(Collectors.joining("\n"));
    }
}
