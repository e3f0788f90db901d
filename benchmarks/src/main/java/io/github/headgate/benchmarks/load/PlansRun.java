package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.gateway.LimiterYaml;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.usage.UsageFile;
import io.github.headgate.internal.usage.UsageRows;
import io.github.headgate.testing.Nginx;
import io.github.headgate.testing.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** What a looked-up consumer with a local quota costs a request, and what a large usage file costs the gateway. */
final class PlansRun {

    private static final int CLIENTS = 100_000;
    private static final int MONTHS = 13;
    private static final int MOST_WARM_UPS = 20;
    private static final Duration WARM_UP = Duration.ofSeconds(40);
    private static final Duration PHASE = Duration.ofSeconds(15);
    private static final Duration DIRECTORY_DELAY = Duration.ofMillis(50);
    private static final int COLD_CONNECTIONS = 500;
    private static final int GROUPS = 4096;
    private static final Duration PACE = Duration.ofMillis(1);
    private static final String RATE = "{rate-limits: [" + LimiterYaml.headgate("local", 100, "1s", 100) + "]}";

    private PlansRun() {}

    /** Each group has about 25 members, and the plan. */
    private static DisposableServer directory(Duration delay) {
        return HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle((request, response) -> {
                    String name = request.uri().substring(request.uri().length() - 16);
                    Mono<String> answer = Mono.just(
                            name.contains("team")
                                    ? "{\"name\": \"" + name.substring(8) + "\", \"policies\": [\"team\"]}"
                                    : "{\"name\": \"" + name + "\", \"group\": \"team-" + name.substring(13) + "\"}");
                    return response.sendString(delay.isZero() ? answer : answer.delayElement(delay));
                })
                .bindNow();
    }

    private static String looksUp(String routes, DisposableServer directory) {
        return routes + "headgate: {client.api-key-header: X-Client, directory: {url: 'http://127.0.0.1:"
                + directory.port()
                + "/consumers', cache: 1h}, routes.api.policies: [p], policies: {p.require-consumer: true,"
                + " team.quotas: [{name: calls, selectors: [group], limit: 100000000, per: month}]}}\n";
    }

    private static String withDirectory(Duration delay, BinaryOperator<String> measure) {
        DisposableServer directory = directory(delay);
        try (Nginx nginx = Nginx.start()) {
            String routes = GatewayProcess.routes(
                    GatewayProcess.route("api", nginx.uri()), GatewayProcess.route("direct", "no://op"));
            return measure.apply(routes, looksUp(routes, directory));
        } finally {
            directory.disposeNow();
        }
    }

    static String run() {
        return withDirectory(Duration.ZERO, PlansRun::throughput);
    }

    static String runWithLargeFiles() {
        return withDirectory(Duration.ZERO, (routes, looksUp) -> largeFiles(looksUp));
    }

    /** Every request has a new key. The route has no upstream, so that the look-ups have the two cores to themselves. */
    static String runWithColdDirectory() {
        return withDirectory(DIRECTORY_DELAY, (routes, looksUp) -> {
            Table table = new Table(List.of("Seconds since the first request", "Look-ups a second", "Refused"));
            try (GatewayProcess gateway = GatewayProcess.start(looksUp)) {
                for (int phase = 0; phase < 5; phase++) {
                    long before = cachedConsumers(gateway);
                    Wrk.Result result = Wrk.naming("'client-" + phase + "-' .. n")
                            .run(gateway.url("/direct"), PHASE, COLD_CONNECTIONS);
                    table.add(List.of(
                            phase * PHASE.toSeconds(),
                            Math.round((double) (cachedConsumers(gateway) - before) / result.seconds()),
                            result.refusals()));
                }
            }
            return table.toString();
        });
    }

    /** A directory is asked about every routed request, so the rate limit alone needs a process of its own. */
    private static String throughput(String routes, String looksUp) {
        String rateAlone = routes + "headgate: {routes.api.policies: [p], policies.p: " + RATE + "}";
        try (GatewayProcess rate = GatewayProcess.start(rateAlone);
                GatewayProcess control = GatewayProcess.start(rateAlone);
                GatewayProcess quota = GatewayProcess.start(
                        looksUp + "headgate.usage.file: " + Programs.scratchFile("usage.db", ""))) {

            Wrk many = Wrk.naming("'client-' .. math.random(" + CLIENTS + ")");

            for (int more = 0; cachedConsumers(quota) < CLIENTS + GROUPS; more++) {
                if (more == MOST_WARM_UPS) {
                    throw new IllegalStateException("The warm-up did not look every consumer up");
                }
                Wrk.naming("'client-' .. ((n + " + Math.max(0, cachedConsumers(quota) - GROUPS - 1000) + ") % "
                                + CLIENTS + " + 1)")
                        .run(quota.url("/api"), WARM_UP.dividedBy(2));
            }
            Stream.of(rate, control, quota).forEach(gateway -> many.run(gateway.url("/api"), WARM_UP));
            List<InterleavedMeasurement.Subject> subjects = List.of(
                    new InterleavedMeasurement.Subject("a rate limit alone", rate, "api", many, false),
                    new InterleavedMeasurement.Subject(
                            "the same in a second process (control)", control, "api", many, false),
                    new InterleavedMeasurement.Subject(
                            "a cached consumer with a group and a local quota", quota, "api", many, false));
            return new InterleavedMeasurement(subjects).table(subjects.get(0), subjects);
        }
    }

    private static long cachedConsumers(GatewayProcess gateway) {
        return Long.parseLong(
                gateway.get("/actuator/headgate", "").body().replaceFirst("(?s).*\"consumers\":(\\d+).*", "$1"));
    }

    private static String largeFiles(String looksUp) {
        Table table = new Table(List.of(
                "Consumers",
                "File, MB",
                "Start-up, s",
                "Live heap, MB",
                "Export, s",
                "Median, ms",
                "Median while exporting",
                "p99, ms",
                "p99 while exporting"));
        for (int consumers : List.of(1, CLIENTS, 10 * CLIENTS)) {
            Path file = fileOf(consumers);
            long bytes = file.toFile().length();
            try (GatewayProcess gateway =
                    GatewayProcess.start(looksUp + "headgate.usage.file: " + file, List.of(), "-Xmx256m")) {
                double heap = gateway.heapMegabytes();
                Wrk.naming("'client'").run(gateway.url("/api"), Duration.ofSeconds(30));
                export(gateway, consumers);
                double seconds = export(gateway, consumers);
                double[] quiet = latencies(gateway);
                AtomicBoolean measuring = new AtomicBoolean(true);
                CompletableFuture<Void> exports = CompletableFuture.runAsync(() -> {
                    while (measuring.get() && consumers > 1) {
                        export(gateway, consumers);
                    }
                });
                double[] busy = latencies(gateway);
                measuring.set(false);
                exports.join();
                table.add(List.of(
                        consumers,
                        bytes / 1e6,
                        gateway.startUp().toMillis() / 1e3,
                        heap,
                        seconds,
                        quiet[quiet.length / 2],
                        busy[busy.length / 2],
                        quiet[quiet.length * 99 / 100],
                        busy[busy.length * 99 / 100]));
            } finally {
                FileSystemUtils.deleteRecursively(file.toFile().getParentFile());
            }
        }
        return table.toString();
    }

    private static Path fileOf(int consumers) {
        Path path = Programs.scratchFile("usage.db", "");
        QuotaCalendar months = new QuotaCalendar(CalendarUnit.MONTH, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);
        try (UsageFile file = new UsageFile(path)) {
            for (int ago = MONTHS - 1; ago >= 0; ago--) {
                Period period = months.periodAt(
                        OffsetDateTime.now(ZoneOffset.UTC).minusMonths(ago).toEpochSecond());
                new UsageRows(file)
                        .add(IntStream.range(0, consumers)
                                .mapToObj(i -> new UsageRow(
                                        new QuotaId("calls", CalendarUnit.MONTH),
                                        new QuotaKey("customer" + (10_000_000 + i), null, false),
                                        period,
                                        1 + i % 1000,
                                        1000,
                                        0,
                                        Credit.NONE))
                                .toList());
            }
        }
        return path;
    }

    /** Reads last month's report as CSV, checks that it is whole, and gives the seconds that it took. */
    private static double export(GatewayProcess gateway, int consumers) {
        long begun = System.nanoTime();
        String url = gateway.url("/actuator/headgate/reports/usage?at="
                + LocalDate.now(ZoneOffset.UTC).minusMonths(1));
        String lines = Programs.run(List.of("sh", "-c", "curl -sf -H 'Accept: text/csv' '" + url + "' | wc -l"));
        if (!lines.equals(Integer.toString(consumers + 1))) {
            throw new IllegalStateException("The export has " + lines + " lines; see " + gateway.log());
        }
        return (System.nanoTime() - begun) / 1e9;
    }

    /** Of one client that sends a request a millisecond after each answer, sorted, in milliseconds. */
    private static double[] latencies(GatewayProcess gateway) {
        DoubleStream.Builder millis = DoubleStream.builder();
        for (long end = System.nanoTime() + PHASE.toNanos(); System.nanoTime() - end < 0; ) {
            long sent = System.nanoTime();
            if (gateway.get("/api", "client").statusCode() != 200) {
                throw new IllegalStateException("A request failed; see " + gateway.log());
            }
            millis.add((System.nanoTime() - sent) / 1e6);
            LockSupport.parkNanos(PACE.toNanos());
        }
        return millis.build().sorted().toArray();
    }
}
