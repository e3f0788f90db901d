package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.BenchGateway;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.yaml.snakeyaml.Yaml;

/** A {@link BenchGateway}, or a servlet application, in a JVM of its own. */
record GatewayProcess(Process process, int port, Path log, Duration startUp) implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String SETTINGS = """
        server: {address: 127.0.0.1, port: %d}
        spring.main.banner-mode: "off"
        spring.cloud.loadbalancer.enabled: false
        spring.cloud.compatibility-verifier.enabled: false
        logging.level: {root: warn, org.hibernate.validator: error, io.github.headgate: info}
        management.endpoints.web.exposure.include: health,headgate,heap
        management.health.redis.enabled: false
        management.endpoint.health.probes.enabled: true
        """;

    static GatewayProcess start(String yaml) {
        return start(yaml, List.of(), "-Xmx1g");
    }

    /** The {@code wrapper} is a command that runs the JVM's. */
    static GatewayProcess start(String yaml, List<String> wrapper, String... flags) {
        List<String> java = new ArrayList<>(wrapper);
        java.add(jdkTool("java"));
        java.addAll(List.of(flags));
        return start(java, BenchGateway.class, "mvc|spring-boot-(tomcat|servlet|cache)|bucket4j-spring", yaml);
    }

    /** @param lacks a pattern for the names of the jars to go without */
    static GatewayProcess start(List<String> java, Class<?> main, String lacks, String yaml) {
        int port = Ports.free();
        Path file = Programs.scratchFile("gateway.yml", SETTINGS.formatted(port) + yaml);
        Path ownFile = Programs.scratchFile("file.yml", "headgate.usage.file: " + file.resolveSibling("usage.db"));
        List<String> command = new ArrayList<>(java);
        command.addAll(List.of(
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                Programs.classPathWithout(lacks),
                main.getName(),
                "--spring.config.location=file:" + ownFile + ",file:" + file));
        Path log = file.resolveSibling("gateway.log");
        long begun = System.nanoTime();
        GatewayProcess starting = new GatewayProcess(Programs.start(command, log), port, log, Duration.ZERO);
        Programs.until("the gateway is ready; see " + log, starting::isReady);
        return new GatewayProcess(starting.process, port, log, Duration.ofNanos(System.nanoTime() - begun));
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** The YAML that lists routes. */
    static String routes(String... routes) {
        return "spring.cloud.gateway.server.webflux.routes: [" + String.join(",\n  ", routes) + "]\n";
    }

    /** A route that answers at {@code /ID}. */
    static String route(String id, String uri, String... filters) {
        return "{id: %s, uri: '%s', predicates: ['Path=/%s'], filters: [%s]}"
                .formatted(id, uri, id, String.join(", ", filters));
    }

    private boolean isReady() {
        if (!process.isAlive()) {
            throw new IllegalStateException("The gateway ended; see " + log);
        }
        return Ports.isOpen(port) && get("/actuator/health/readiness", "").statusCode() == 200;
    }

    String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    HttpResponse<String> get(String path, String client) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(path)))
                .header("X-Client", client)
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    String post(String path, String json) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(path)))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
    }

    long liveKeys() {
        return figure("liveKeys");
    }

    /** One of the endpoint's own fields. */
    long figure(String name) {
        return ((Number) Objects.requireNonNull(new Yaml()
                        .<Map<String, Object>>load(get("/actuator/headgate", "").body())
                        .get(name)))
                .longValue();
    }

    boolean reachesRedis() {
        return get("/actuator/headgate", "").body().contains("\"up\":true");
    }

    double heapMegabytes() {
        return Long.parseLong(get("/actuator/heap", "").body()) / 1e6;
    }

    void startRecording() {
        tellRecorder("JFR.start", "settings=profile", "Started recording");
    }

    void saveRecording(Path file) {
        tellRecorder("JFR.stop", "filename=" + file, "written to");
    }

    private void tellRecorder(String command, String option, String confirmation) {
        String answer =
                Programs.run(List.of(jdkTool("jcmd"), Long.toString(process.pid()), command, "name=load", option));
        if (!answer.contains(confirmation)) {
            throw new IllegalStateException(answer);
        }
    }

    long logLines() {
        try {
            return Files.readAllLines(log).size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
