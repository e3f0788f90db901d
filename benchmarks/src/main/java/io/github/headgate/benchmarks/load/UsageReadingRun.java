package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.benchmarks.upstream.StreamingUpstream;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What reading a stream's usage costs a gateway: in throughput, before the first event, and in memory. */
final class UsageReadingRun {

    private static final int TOKENS = 100;
    private static final int FIRST_EVENTS = 5000;
    private static final String PROMPT =
            "{\"stream\":true,\"max_tokens\":200,\"messages\":[{\"role\":\"user\",\"content\":\"" + " the".repeat(1000)
                    + "\"}]}";
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private UsageReadingRun() {}

    static String run() {
        try (StreamingUpstream upstream = new StreamingUpstream(TOKENS);
                GatewayProcess gateway = GatewayProcess.start(
                        GatewayProcess.routes(Stream.of("plain", "control", "metered")
                                        .map(id -> GatewayProcess.route(id, upstream.uri()))
                                        .toArray(String[]::new))
                                + "headgate: {routes.metered.policies: [p], policies.p.rate-limits: [{selectors: ['header:X-Client'], charge.tokens: total, windows: [{requests: 100000000, per: 1s}]}]}")) {
            Wrk clients = Wrk.posting(PROMPT);
            // With both cores busy, the JIT compiler needs this long.
            Stream.of("/metered?joined", "/plain", "/metered")
                    .forEach(target -> clients.run(gateway.url(target), Duration.ofSeconds(25)));
            return throughput(gateway, clients, "")
                    + throughput(gateway, clients, "?joined")
                    + firstEvents(gateway)
                    + memory(gateway, upstream);
        }
    }

    /** Start-ups with a price file of 2 MB and with one price, in turn. */
    static String runWithPriceFile() {
        String model = """
   "cloud/model-#": {"max_tokens": 8192, "max_input_tokens": 200000, "input_cost_per_token": #e-09, "output_cost_per_token": #e-08,
     "cache_read_input_token_cost": #e-10, "input_cost_per_token_above_200k_tokens": #e-08, "litellm_provider": "cloud",
     "mode": "chat", "supports_function_calling": true, "supports_vision": true, "supported_modalities": ["text", "image"]}""";
        Path file = Programs.scratchFile(
                "prices.json",
                IntStream.rangeClosed(1, 5500)
                        .mapToObj(i -> model.replace("#", Integer.toString(i)))
                        .collect(Collectors.joining(",\n", "{", "}")));
        Table table = new Table(List.of("File, MB", "Start-up with one price, s", "With the file, s"));
        for (int round = 0; round < 7; round++) {
            List<Object> row = new ArrayList<>(List.of(file.toFile().length() / 1e6));
            for (String prices : List.of("models.m: {input: 1, output: 4}", "file: " + file)) {
                try (GatewayProcess gateway = GatewayProcess.start(
                        GatewayProcess.routes(GatewayProcess.route("api", "no://op")) + "headgate: {prices." + prices
                                + ", global-policies: [p], policies.p.rate-limits: [{selectors: [ip], charge.money: true, windows: [5.00/1m]}]}")) {
                    row.add(String.format(Locale.ROOT, "%.2f", gateway.startUp().toMillis() / 1e3));
                }
            }
            table.add(row);
        }
        return table.toString();
    }

    private static String throughput(GatewayProcess gateway, Wrk clients, String query) {
        String kind = query.isEmpty() ? "an event in each write" : "all events in one write";
        List<InterleavedMeasurement.Subject> subjects = Stream.of("plain", "control", "metered")
                .map(route ->
                        new InterleavedMeasurement.Subject(route + ", " + kind, gateway, route + query, clients, false))
                .toList();
        return new InterleavedMeasurement(subjects).table(subjects.get(0), subjects);
    }

    private static InputStream open(GatewayProcess gateway, String target) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(gateway.url(target)))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(PROMPT))
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream())
                .join()
                .body();
    }

    /** One client asks both routes in turn. */
    private static String firstEvents(GatewayProcess gateway) {
        Map<String, DoubleStream.Builder> micros =
                new TreeMap<>(Map.of("plain", DoubleStream.builder(), "metered", DoubleStream.builder()));
        for (int i = -FIRST_EVENTS; i < FIRST_EVENTS; i++) {
            boolean counts = i >= 0;
            micros.forEach((route, times) -> {
                long sent = System.nanoTime();
                try (InputStream body = open(gateway, "/" + route + "?short")) {
                    if (body.read() >= 0 && counts) {
                        times.add((System.nanoTime() - sent) / 1e3);
                    }
                    body.transferTo(OutputStream.nullOutputStream());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
        Table table = new Table(List.of("Route", "First event, median µs", "p99"));
        micros.forEach((route, times) -> {
            double[] sorted = times.build().sorted().toArray();
            table.add(List.of(route, sorted[sorted.length / 2], sorted[sorted.length * 99 / 100]));
        });
        return table + "\n";
    }

    /** The live heap while a response has passed but for its last event, which has the usage. Its text is one JSON string. */
    private static String memory(GatewayProcess gateway, StreamingUpstream upstream) {
        Table table = new Table(List.of("Response, MB", "Live heap, plain, MB", "Metered"));
        for (int megabytes : List.of(1, 100, 1, 100)) {
            List<Object> row = new ArrayList<>(List.of(megabytes));
            for (String route : List.of("plain", "metered")) {
                long estimated = estimatedCharges(gateway);
                try (InputStream body = open(gateway, "/" + route + "?megabytes=" + megabytes)) {
                    body.skipNBytes((long) megabytes << 20);
                    row.add(String.format(Locale.ROOT, "%.2f", gateway.heapMegabytes()));
                    upstream.finishLongStream();
                    body.transferTo(OutputStream.nullOutputStream());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                if (estimatedCharges(gateway) != estimated) {
                    throw new IllegalStateException("The usage after " + megabytes + " MB was not found");
                }
            }
            table.add(row);
        }
        return table.toString();
    }

    private static long estimatedCharges(GatewayProcess gateway) {
        return Long.parseLong(gateway.get("/actuator/headgate/p", "")
                .body()
                .replaceFirst("(?s).*\"estimatedCharges\":(\\d+).*", "$1"));
    }
}
