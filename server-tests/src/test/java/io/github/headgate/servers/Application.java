package io.github.headgate.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.servers.app.NoControllers;
import io.github.headgate.servers.app.ReactiveApplication;
import io.github.headgate.servers.app.ReactiveService;
import io.github.headgate.servers.app.ServletApplication;
import io.github.headgate.servers.app.ServletService;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.yaml.snakeyaml.Yaml;

/** One application in a process of its own. */
final class Application implements AutoCloseable {

    static final String APACHE_CLIENT = "httpclient5|httpcore5";
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Map<Kind, Application> SHARED = new EnumMap<>(Kind.class);
    private static final String READY = "Application in ";
    private static final RedisServer REDIS = new RedisServer();

    final int port = Ports.free();
    private final Path routes;
    private final Path log;
    private final Process process;

    /** @param lacks a pattern for the names of more jars to go without */
    Application(Kind kind, String lacks, Class<?> beans, String... arguments) {

        String prefix = "spring.cloud.gateway.server." + (kind.isServlet() ? "webmvc" : "webflux");
        routes = Programs.scratchFile(
                "routes.yml",
                resource(kind.isGateway() ? "gateway.yml" : "service.yml")
                        .replace("PREFIX", prefix)
                        .replace("BREAKER", kind.isServlet() ? "id" : "name"));
        log = routes.resolveSibling("log");

        List<String> command = new ArrayList<>(List.of(
                kind.isVirtual()
                        ? newerJava()
                        : Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                Programs.classPathWithout(kind.lacks + "|" + lacks),
                (kind.isServlet() ? ServletApplication.class : ReactiveApplication.class).getName(),
                beans.getName(),
                "--spring.config.location=classpath:headgate.yml,file:" + routes,
                "--server.port=" + port,
                "--upstream=" + Upstream.url(),
                "--dead=" + Ports.free(),
                "--spring.data.redis.port=" + REDIS.port(),
                "--spring.threads.virtual.enabled=" + kind.isVirtual(),
                "--headgate.usage.file=" + routes.resolveSibling("usage.db")));
        command.addAll(List.of(arguments));
        process = Programs.start(command, log);
    }

    /** All are started at first need, since two can start side by side. */
    static Application of(Kind kind) {
        if (SHARED.isEmpty()) {
            Stream.of(Kind.values()).filter(each -> !each.isVirtual()).forEach(Application::startShared);
        }
        return startShared(kind).started();
    }

    private static Application startShared(Kind kind) {
        Class<?> service = kind.isServlet() ? ServletService.class : ReactiveService.class;
        return SHARED.computeIfAbsent(
                kind, absent -> new Application(kind, APACHE_CLIENT, kind.isGateway() ? NoControllers.class : service));
    }

    private static String newerJava() {
        Optional<String> java = Programs.java21();
        Assumptions.assumeTrue(java.isPresent(), "Virtual threads need Java 21 or later, under /usr/lib/jvm");
        return java.orElseThrow();
    }

    private static String resource(String name) {
        return read(Path.of("src/test/resources", name));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Application started() {
        await().atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .until(() -> !process.isAlive() || log().contains(READY));
        assertThat(process.isAlive()).as("Running, by " + log).isTrue();
        return this;
    }

    /** What it has logged by the time that it ends. */
    String failure() {
        await().atMost(Duration.ofMinutes(3)).until(() -> !process.isAlive() || log().contains(READY));
        assertThat(log()).doesNotContain(READY);
        return log();
    }

    String log() {
        return read(log);
    }

    void editRoutes(UnaryOperator<String> edit) throws IOException {
        Files.writeString(routes, edit.apply(read(routes)));
    }

    /** With no body it is a GET. */
    CompletableFuture<HttpResponse<String>> begin(String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(30));
        if (body != null) {
            request.POST(HttpRequest.BodyPublishers.ofString(body))
                    .header(
                            "Content-Type",
                            body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded");
        }
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> get(String path, String... headers) {
        return begin(path, null, headers).join();
    }

    HttpResponse<String> post(String path, String body, String... headers) {
        return begin(path, body, headers).join();
    }

    List<Integer> statuses(int requests, String path, String... headers) {
        return IntStream.range(0, requests)
                .mapToObj(i -> get(path, headers).statusCode())
                .toList();
    }

    /** A GET on a bare socket, which can pick its address and leave. */
    Socket open(String from, String path, String... headers) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getAllByName(from)[0], 0);
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(request(path, headers));
        return socket;
    }

    /** A POST on a bare socket, whose body is short of its length by so many bytes. */
    Socket upload(String path, String body, int missing, String... headers) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        String type = body.startsWith("--") ? "multipart/form-data; boundary=B" : "text/plain";
        String head = new String(request(path, headers), UTF_8)
                .replaceFirst("GET", "POST")
                .strip();
        socket.getOutputStream()
                .write("%s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s"
                        .formatted(head, type, body.length() + missing, body)
                        .getBytes(UTF_8));
        return socket;
    }

    static byte[] request(String path, String... headers) {
        StringBuilder head = new StringBuilder("GET " + path + " HTTP/1.1\r\nHost: shop\r\n");
        for (int i = 0; i < headers.length; i += 2) {
            head.append(headers[i]).append(": ").append(headers[i + 1]).append("\r\n");
        }
        return head.append("\r\n").toString().getBytes(UTF_8);
    }

    int statusFrom(String from, String path, String... headers) throws IOException {
        try (Socket socket = open(from, path, headers)) {
            return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
        }
    }

    /** A value of the endpoint's JSON, by names and indexes with slashes between them. */
    Object figure(String path, String steps) {
        Object value = new Yaml().load(get("/actuator" + path).body());
        for (String step : steps.split("/", -1)) {
            value = value instanceof List<?> list ? list.get(Integer.parseInt(step)) : ((Map<?, ?>) value).get(step);
        }
        return value;
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
