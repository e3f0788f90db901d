package io.github.headgate.http.compatibility;

import io.github.headgate.autoconfigure.HeadgateAutoConfiguration;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.spi.Verdict;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;

/** A gateway with Redis in a JVM of its own, so that it can run other Headgate jars than the tests do. */
final class GatewayProcess implements AutoCloseable {

    private static final String READY = "Ready, with Headgate from ";

    private final int port = Ports.free();
    private final Path log;
    private final Process process;

    /** Returns at once, so that several can start together. */
    GatewayProcess(List<Path> headgateJars, String yaml, String... jvmFlags) {
        Path settings = Programs.scratchFile("gateway.yml", Gateway.DEFAULTS + yaml);
        Path ownFile = Programs.scratchFile("file.yml", "headgate.usage.file: " + settings.resolveSibling("usage.db"));
        log = settings.resolveSibling("gateway.log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        command.addAll(List.of(jvmFlags));
        command.addAll(List.of(
                "-cp",
                classPathWith(headgateJars),
                GatewayProcess.class.getName(),
                "--server.port=" + port,
                "--spring.config.location=file:" + ownFile + ",file:" + settings,
                "--spring.autoconfigure.exclude=" + Gateway.excluded(Set.of(Gateway.Part.REDIS))));
        process = Programs.start(command, log);
    }

    public static void main(String[] args) {
        SpringApplication.run(
                System.getProperty(ShiftedClock.FILE) == null
                        ? new Class<?>[] {Gateway.Application.class}
                        : new Class<?>[] {Gateway.Application.class, ShiftedClock.class},
                args);
        System.out.println(READY + loadedJars());
    }

    /** Where this JVM's core, runtime and auto-configuration come from. The last release has two jars for the three. */
    static List<Path> loadedJars() {
        return Stream.of(Ticker.class, Verdict.class, HeadgateAutoConfiguration.class)
                .map(type -> Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString())))
                .distinct()
                .toList();
    }

    private static String classPathWith(List<Path> headgateJars) {
        List<Path> replaced = loadedJars();
        Stream<Path> libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(entry -> !replaced.contains(entry));
        return Stream.concat(headgateJars.stream(), libraries)
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Waits until it serves requests, and fails with its log unless it loaded these jars. */
    void awaitRunning(List<Path> headgateJars) {
        Programs.until("the gateway has started; see " + log, () -> output().contains(READY) || !process.isAlive());
        if (!output().contains(READY + headgateJars)) {
            throw new IllegalStateException("The gateway did not start on " + headgateJars + ":\n" + output());
        }
    }

    private String output() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(20));
        return headers.length == 0 ? request : request.headers(headers);
    }

    Reply get(String path, String... headers) {
        return Gateway.begin(request(path, headers)).join();
    }

    Reply post(String path, String json, String... headers) {
        return Gateway.begin(request(path, headers)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json)))
                .join();
    }

    /** While it is full, the process can make no file longer. */
    void fillDisk(boolean full) {
        Programs.run(List.of(
                "prlimit", "--pid", Long.toString(process.pid()), "--fsize=" + (full ? "0" : "unlimited") + ":"));
    }

    /** Asks it to stop, as an operator would. */
    void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
