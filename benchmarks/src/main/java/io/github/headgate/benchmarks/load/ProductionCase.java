package io.github.headgate.benchmarks.load;

import io.github.headgate.benchmarks.upstream.TestUpstream;
import io.github.headgate.benchmarks.upstream.TomcatUpstream;
import io.github.headgate.benchmarks.upstream.WorkerPoolUpstream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/**
 * Traffic of a kind that production has, and the upstream that meets it. Times are seconds.
 *
 * @param instances makes the upstream, as several instances for an {@code lb://} route
 * @param policies by label, those to run beside the guard and no limiter
 */
record ProductionCase(
        String name, Supplier<List<TestUpstream>> instances, List<Calls> streams, Map<String, String> policies) {

    static final String GUARD = "{concurrency: {algorithm: capacity, fair-share: [credential]}}";

    private static final int AMPLE = 500;

    /**
     * One stream of calls.
     *
     * @param label names its row in the report; empty if it is not scored
     * @param target what follows the route's name in the path, with the upstream's query, in which {@code #} stands for a random id
     * @param client an address, or empty for many
     * @param deadline a success counts within this time
     * @param leaves whether the caller disconnects at the deadline
     */
    record Calls(String label, String target, List<Double> times, String client, double deadline, boolean leaves) {

        Calls(String label, String target, List<Double> times) {
            this(label, target, times, "", 5, false);
        }

        Calls from(String address) {
            return new Calls(label, target, times, address, deadline, leaves);
        }

        Calls within(double seconds, boolean thenLeaves) {
            return new Calls(label, target, times, client, seconds, thenLeaves);
        }
    }

    static List<ProductionCase> all() {
        String oneClient = "198.51.100.1";
        Calls healthy = new Calls("healthy calls", "/orders/#?ms=750", poisson(50, 5, 25));
        return List.of(
                onWorkers(
                        "cold-burst",
                        AMPLE,
                        new Calls("200 at once", "/orders/#?ms=90", bursts(200, 1, 0, 1)).from(oneClient)),
                onWorkers(
                        "burst",
                        AMPLE,
                        new Calls("", "/orders/#?ms=90", poisson(5, 0, 10)),
                        new Calls("200 at once after light traffic", "/orders/#?ms=90", bursts(200, 1, 10, 11))
                                .from(oneClient)),
                onWorkers(
                        "page-loads",
                        AMPLE,
                        new Calls("45 calls every 1.5 s", "/assets/#?ms=90", bursts(45, 1.5, 0, 20))),
                onWorkers(
                        "queued-bursts",
                        10,
                        new Calls("bursts that take 0.8 s", "/jobs/#?ms=100", bursts(80, 2, 0, 20))),
                onWorkers(
                        "endpoint-hangs",
                        50,
                        new Calls("the other endpoint", "/orders/#?ms=30", poisson(100, 0, 25)),
                        new Calls("", "/stock/#?ms=30", poisson(30, 0, 5)),
                        new Calls("", "/stock/#?ms=30000&idle", poisson(30, 5, 25))),
                onWorkers(
                        "client-fails",
                        50,
                        new Calls("the other client", "/orders/#?ms=50", poisson(50, 0, 20)).from(oneClient),
                        new Calls("", "/orders/#?ms=200&idle&status=500", poisson(150, 5, 20)).from("198.51.100.2")),
                onWorkers(
                        "long-polls",
                        50,
                        new Calls("quick calls", "/orders/#?ms=20", poisson(50, 0, 30)),
                        new Calls("30 long polls", "-poll/events?ms=20000&idle", bursts(30, 1, 3, 4))
                                .within(30, false)),
                onWorkers(
                        "refused-at-start", AMPLE, new Calls("", "/orders/#?status=429", bursts(12, 1, 4, 5)), healthy),
                onWorkers("start-in-outage", AMPLE, new Calls("", "/orders/#?status=503", poisson(50, 0, 5)), healthy),
                onWorkers(
                                "callers-leave",
                                4,
                                new Calls("", "/orders/#?ms=100", poisson(20, 0, 10)).within(2, true),
                                new Calls(
                                                "the first 20 s at 5 times capacity",
                                                "/orders/#?ms=1000",
                                                poisson(20, 10, 30))
                                        .within(2, true),
                                new Calls("the next 50 s", "/orders/#?ms=1000", poisson(20, 30, 80)).within(2, true))
                        .beside("aimd", "{concurrency.algorithm: aimd}"),
                onWorkers(
                        "report-flood",
                        10,
                        new Calls("", "/items/#?ms=10", poisson(100, 0, 5)),
                        new Calls("", "/reports/#?ms=500", poisson(2, 0, 5)),
                        new Calls("reads", "/items/#?ms=10", poisson(100, 5, 40)),
                        new Calls("reports", "/reports/#?ms=500", poisson(60, 5, 40))),
                new ProductionCase(
                        "mvc",
                        () -> List.of(new TomcatUpstream(5, 1)),
                        List.of(
                                new Calls("", "/items/#?ms=5", poisson(100, 0, 5)),
                                new Calls("", "/reports/#?ms=250", poisson(4, 0, 5)),
                                new Calls("cheap calls", "/items/#?ms=5", poisson(100, 5, 40)),
                                new Calls("dear calls", "/reports/#?ms=250", poisson(60, 5, 40))),
                        Map.of()),
                // The two can serve 100 and 10 a second.
                new ProductionCase(
                        "slow-instance",
                        () -> List.of(new TomcatUpstream(5, 1), new TomcatUpstream(5, 10)),
                        List.of(
                                new Calls(
                                        "the first 30 s at what both can serve",
                                        "/orders/#?ms=50",
                                        poisson(110, 0, 30)),
                                new Calls("the next 50 s", "/orders/#?ms=50", poisson(110, 30, 80))),
                        Map.of("steer", GUARD.replace("}}", ", steer: true}}"))),
                onWorkers(
                                "one-error",
                                10,
                                new Calls("", "/orders/#?ms=10", poisson(5, 0, 2)).from(oneClient),
                                new Calls("", "/orders/#?status=500", bursts(1, 1, 32, 33)).from(oneClient),
                                new Calls("half the quota, after one 500", "/orders/#?ms=10", poisson(5, 33, 45))
                                        .from(oneClient))
                        .beside(
                                "ewma",
                                "{rate-limits: [{selectors: [ip], windows: [{requests: 10, per: 1s}]}], adaptive.algorithm: ewma}"));
    }

    private static ProductionCase onWorkers(String name, int workers, Calls... streams) {
        return new ProductionCase(name, () -> List.of(new WorkerPoolUpstream(workers)), List.of(streams), Map.of());
    }

    private ProductionCase beside(String label, String policy) {
        return new ProductionCase(name, instances, streams, Map.of(label, policy));
    }

    private static List<Double> poisson(double perSecond, double from, double to) {
        Random random = new Random(Objects.hash(perSecond, from, to));
        return DoubleStream.iterate(from, at -> at < to, at -> at + random.nextExponential() / perSecond)
                .boxed()
                .toList();
    }

    private static List<Double> bursts(int size, double every, double from, double to) {
        return DoubleStream.iterate(from, at -> at < to, at -> at + every)
                .flatMap(at -> DoubleStream.generate(() -> at).limit(size))
                .boxed()
                .toList();
    }
}
