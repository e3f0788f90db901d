package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.benchmarks.service.BenchService;
import io.github.headgate.testing.Programs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Tomcat service under healthy bursts, and then at three times its capacity, with each limiter in a process of its own. One that computes has one core, and the callers another. */
final class ServiceOverloadRun {

    private static final List<String> THREADS = List.of("platform", "virtual");
    private static final List<String> BOTTLENECKS = List.of("pool", "cpu");
    private static final List<String> LIMITERS = List.of(
            "headgate",
            "none",
            "bulkhead",
            "bulkhead-waiting",
            "sentinel",
            "sentinel-pacing",
            "netflix-aimd",
            "netflix-gradient2",
            "netflix-vegas");

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final int OVERLOAD_SECONDS = 30;

    private ServiceOverloadRun() {}

    /** The names narrow it to some threads, bottlenecks or limiters. */
    static String run(List<String> names) {
        // The callers' own work must not come out of the service's capacity.
        Programs.run(List.of(
                "taskset",
                "-a",
                "-p",
                "-c",
                "1",
                Long.toString(ProcessHandle.current().pid())));
        Table table = new Table(List.of(
                "Threads",
                "Bottleneck",
                "Capacity",
                "Limiter",
                "Bursts served, %",
                "Goodput, % of capacity",
                "In the second half"));
        for (String threads : chosen(THREADS, names)) {
            for (String bottleneck : chosen(BOTTLENECKS, names)) {
                double capacity = capacityOf(threads, bottleneck);
                // A pool leaves the processors nearly idle, so a few of its contenders can share them.
                List<String> limiters = chosen(LIMITERS, names);
                int together = bottleneck.equals("pool") ? 3 : 1;
                for (int first = 0; first < limiters.size(); first += together) {
                    measure(
                                    threads,
                                    bottleneck,
                                    capacity,
                                    limiters.subList(first, Math.min(limiters.size(), first + together)))
                            .forEach(table::add);
                }
            }
        }
        return table.toString();
    }

    private static List<List<Object>> measure(
            String threads, String bottleneck, double capacity, List<String> limiters) {
        List<GatewayProcess> services = limiters.stream()
                .map(limiter -> start(threads, bottleneck, limiter, capacity))
                .toList();
        try {
            List<CompletableFuture<List<Object>>> runs = services.stream()
                    .map(service -> CompletableFuture.supplyAsync(
                            () -> measure(service, bottleneck, capacity), task -> new Thread(task).start()))
                    .toList();
            return IntStream.range(0, limiters.size())
                    .mapToObj(i -> Stream.concat(
                                    Stream.<Object>of(threads, bottleneck, capacity, limiters.get(i)),
                                    runs.get(i).join().stream())
                            .toList())
                    .peek(System.err::println)
                    .toList();
        } finally {
            services.forEach(GatewayProcess::close);
        }
    }

    private static List<String> chosen(List<String> all, List<String> names) {
        List<String> named = all.stream().filter(names::contains).toList();
        return named.isEmpty() ? all : named;
    }

    /** What it serves with no limiter to callers that keep it just busy. */
    private static double capacityOf(String threads, String bottleneck) {
        try (GatewayProcess service = start(threads, bottleneck, "none", 0)) {
            Wrk clients = Wrk.naming("''");
            clients.run(service.url("/" + bottleneck), Duration.ofSeconds(8), BenchService.CONNECTIONS);
            Wrk.Result result =
                    clients.run(service.url("/" + bottleneck), Duration.ofSeconds(12), BenchService.CONNECTIONS);
            return (double) result.requests() / result.seconds();
        }
    }

    private static GatewayProcess start(String threads, String bottleneck, String limiter, double capacity) {
        int concurrency = bottleneck.equals("pool") ? BenchService.CONNECTIONS : 1;
        String yaml = "spring.threads.virtual.enabled: " + threads.equals("virtual") + "\n"
                + switch (limiter) {
                    case "headgate" -> "headgate.guard: true";
                    case "none" -> "headgate.enabled: false";
                    // A little room above the bottleneck keeps it busy, and a rate just under capacity builds no queue.
                    default ->
                        "headgate.enabled: false\npeer: %s\npeer-concurrency: %d\npeer-rate: %s"
                                .formatted(limiter, 2 * concurrency, 0.97 * capacity);
                };
        GatewayProcess service = GatewayProcess.start(
                List.of(
                        "taskset",
                        "-c",
                        bottleneck.equals("cpu") ? "0" : "0,1",
                        Programs.java21().orElseThrow(),
                        "-Xmx1g",
                        "-Dcsp.sentinel.log.dir=" + LoadCommand.OUTPUT.resolve("sentinel")),
                BenchService.class,
                BenchService.LACKS + "|bucket4j",
                yaml);
        // Until Tomcat and Spring are compiled, the compiler and the refusals take a fifth of the core with any
        // limiter.
        Wrk.naming("''")
                .run(
                        service.url("/api"),
                        LoadCommand.duration("warm-up", Duration.ofSeconds(bottleneck.equals("cpu") ? 20 : 2)),
                        2);
        return service;
    }

    private static List<Object> measure(GatewayProcess service, String bottleneck, double capacity) {
        String url = service.url("/" + bottleneck);
        OpenLoopClient.run(steady(url, 0.3 * capacity, 8));

        // Each burst is a second's work, on top of light traffic.
        List<OpenLoopClient.Planned> bursts = steady(url, 0.2 * capacity, 7);
        for (int second = 0; second < 7; second += 3) {
            for (int i = 0; i < capacity; i++) {
                bursts.add(new OpenLoopClient.Planned(second, url, "X-Client", "", PATIENCE));
            }
        }
        double burstsServed = 100.0 * OpenLoopClient.count(OpenLoopClient.run(bursts), 200) / bursts.size();

        List<OpenLoopClient.Shot> shots = OpenLoopClient.run(steady(url, 3 * capacity, OVERLOAD_SECONDS));

        return List.of(burstsServed, goodput(shots, 0, capacity), goodput(shots, OVERLOAD_SECONDS / 2, capacity));
    }

    /** In percent of the capacity, from this second on. */
    private static double goodput(List<OpenLoopClient.Shot> shots, int from, double capacity) {
        long successes = shots.stream()
                .filter(shot -> shot.status() == 200)
                .mapToDouble(shot -> shot.at() + shot.latency())
                .filter(answered -> answered >= from && answered <= OVERLOAD_SECONDS)
                .count();
        return 100.0 * (double) successes / (capacity * (OVERLOAD_SECONDS - from));
    }

    private static List<OpenLoopClient.Planned> steady(String url, double perSecond, int seconds) {
        List<OpenLoopClient.Planned> plan = new ArrayList<>();
        Random random = new Random(1);
        for (double at = 0; at < seconds; at += random.nextExponential() / perSecond) {
            plan.add(new OpenLoopClient.Planned(at, url, "X-Client", "", PATIENCE));
        }
        return plan;
    }
}
