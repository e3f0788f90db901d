package io.github.headgate.benchmarks.cli;

import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Prints how long the jar's commands take, from the start of the process to its end, beside one pass of {@code awk}. */
public final class CliCommand {

    private static final int TARGET_LINES_PER_SECOND = 300_000;

    private static final String CONFIG = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: orders, uri: "http://orders", predicates: ["Path=/api/orders/**"]}
              - {id: items, uri: "http://items", predicates: ["Path=/api/items/**"]}
              - {id: site, uri: "http://site", predicates: ["Path=/**"]}
            headgate:
              limit: [20/1s, 300/1m]
              routes.orders.policies: [orders]
              policies.orders.rate-limits: [{selectors: [ip], windows: [60/1m]}]
            """;

    private final Path directory;
    private final String config;
    private final Path log;
    private final Table table =
            new Table(List.of("Command", "Log", "Lines", "Seconds", "Lines a second", "Ratio to awk's time", "Target"));

    private CliCommand(Path directory) throws IOException {
        this.directory = directory;
        this.config =
                Files.writeString(directory.resolve("application.yml"), CONFIG).toString();
        this.log = directory.resolve("access.log");
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory("headgate-cli");
        try {
            new CliCommand(directory).run();
        } finally {
            FileSystemUtils.deleteRecursively(directory);
        }
    }

    private void run() throws IOException, InterruptedException {
        double[] checks = new double[9];
        for (int i = 0; i < checks.length; i++) {
            checks[i] = jar("check", config);
        }
        Arrays.sort(checks);
        System.out.printf(
                Locale.ROOT,
                "check: median %.2f s, longest %.2f s; the target is under 2 s.%n%n",
                checks[checks.length / 2],
                checks[checks.length - 1]);
        for (int lines : List.of(2_500_000, 5_000_000)) {
            replay(new GeneratedLog(GeneratedLog.Format.COMBINED, lines, false));
        }
        for (GeneratedLog.Format format : GeneratedLog.Format.values()) {
            replay(new GeneratedLog(format, 10_000_000, false));
        }
        GeneratedLog strangers = new GeneratedLog(GeneratedLog.Format.COMBINED, 10_000_000, true);
        replay(strangers);
        addRow("suggest", strangers, jar("suggest", log.toString()));
        System.out.println(table);
    }

    private void replay(GeneratedLog generated) throws IOException, InterruptedException {
        generated.writeTo(log);
        double seconds = jar("replay", "--json", "--config", config, log.toString());
        JsonNode result = JsonMapper.shared().readTree(directory.resolve("out"));
        if (result.path("requests").asInt() != generated.lines()
                || (result.path("refused").asInt() == 0) != generated.everyClientNew()) {
            throw new IllegalStateException(
                    "The replay did not do its work: " + Files.readString(directory.resolve("err")));
        }
        addRow("replay", generated, seconds);
    }

    private void addRow(String command, GeneratedLog generated, double seconds)
            throws IOException, InterruptedException {
        double awk = seconds(
                List.of("sh", "-c", "gzip -dcf \"$0\" | awk '{ words += NF } END { print words }'", log.toString()));
        double rate = generated.lines() / seconds;
        table.add(List.of(
                command,
                generated.format().name().toLowerCase(Locale.ROOT)
                        + (generated.everyClientNew() ? ", every client new" : ""),
                String.format(Locale.ROOT, "%,d", generated.lines()),
                seconds,
                String.format(Locale.ROOT, "%,.0f", rate),
                seconds / awk,
                command.equals("replay") ? (rate >= TARGET_LINES_PER_SECOND ? "met" : "missed") : ""));
    }

    private double jar(String... args) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return seconds(Stream.concat(Stream.of(java, "-Xmx256m", "-jar", "../cli/target/headgate.jar"), Stream.of(args))
                .toList());
    }

    private double seconds(List<String> command) throws IOException, InterruptedException {
        long begun = System.nanoTime();
        Process process = new ProcessBuilder(command)
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile())
                .start();
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command + " failed: " + Files.readString(directory.resolve("err")));
        }
        return (System.nanoTime() - begun) / 1e9;
    }
}
