package io.github.headgate.benchmarks.cli;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/** A log of 2,000 requests a second, whose lines are up to two seconds out of order. */
record GeneratedLog(Format format, int lines, boolean everyClientNew) {

    enum Format {
        COMBINED,
        GZIP,
        ALB,
        JSON,
        CSV
    }

    private static final int CLIENTS = 200_000;
    private static final Instant START = Instant.parse("2026-03-02T00:00:00Z");
    private static final DateTimeFormatter COMMON = DateTimeFormatter.ofPattern(
                    "dd/MMM/uuuu:HH:mm:ss Z", Locale.ENGLISH)
            .withZone(ZoneOffset.UTC);
    private static final String AGENT =
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36";

    void writeTo(Path file) throws IOException {
        Random random = new Random(1);
        try (OutputStream plain = Files.newOutputStream(file);
                Writer out = new BufferedWriter(
                        new OutputStreamWriter(
                                format == Format.GZIP ? new GZIPOutputStream(plain, 1 << 16) : plain,
                                StandardCharsets.UTF_8),
                        1 << 16)) {
            out.write(format == Format.CSV ? "timestamp,client_ip,method,path,status,bytes,user_agent\n" : "");
            for (int i = 0; i < lines; i++) {
                // A client's share falls with its rank, as in Zipf's law.
                int client = everyClientNew ? i : (int) Math.pow(CLIENTS, random.nextDouble());
                String path =
                        List.of("/api/orders/", "/api/items/", "/static/", "/").get(random.nextInt(4))
                                + random.nextInt(100_000);
                out.write(line(
                        START.plusNanos(500_000L * i + 1000L * random.nextInt(2_000_000)),
                        "10." + (client >> 16) + "." + (client >> 8 & 255) + "." + (client & 255),
                        path));
            }
        }
    }

    private String line(Instant time, String address, String path) {
        return switch (format) {
            case COMBINED, GZIP ->
                address + " - - [" + COMMON.format(time) + "] \"GET " + path
                        + "?page=2 HTTP/1.1\" 200 5120 \"https://example.com/\" \"" + AGENT + "\"\n";
            case ALB ->
                "https " + time + " app/shop/1 " + address
                        + ":40000 10.0.0.1:80 0.000 0.010 0.000 200 200 120 5120 \"GET https://example.com:443" + path
                        + " HTTP/1.1\" \"" + AGENT
                        + "\" TLS_AES_128_GCM_SHA256 TLSv1.3 - \"-\" \"example.com\" \"-\" 0 " + time
                        + " \"forward\" \"-\" \"-\"\n";
            case JSON ->
                "{\"timestamp\":\"" + time + "\",\"client_ip\":\"" + address + "\",\"method\":\"GET\",\"path\":\""
                        + path + "\",\"status\":200,\"bytes\":5120,\"user_agent\":\"" + AGENT + "\"}\n";
            case CSV -> time + "," + address + ",GET," + path + ",200,5120,\"" + AGENT + "\"\n";
        };
    }
}
