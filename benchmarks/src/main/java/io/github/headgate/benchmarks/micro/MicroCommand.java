package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the named sections, or all of them, and exits with 1 if a figure misses its target. */
public final class MicroCommand {

    private static final int LAYERED_KEYS = 100_000;

    private final ResultTable table = new ResultTable();
    private final Map<List<Object>, ForkedJvms.Score> checks = new HashMap<>();

    private MicroCommand() {}

    public static void main(String[] args) {
        MicroCommand micro = new MicroCommand();
        Map<String, Runnable> sections = new LinkedHashMap<>();
        sections.put("throughput", micro::throughput);
        sections.put("layers", micro::layers);
        sections.put("allocation", micro::allocation);
        sections.put("memory", micro::memory);
        sections.put("pauses", micro::pauses);
        sections.put("scale", micro::scale);
        sections.put("flood", micro::flood);
        Collection<String> chosen = args.length == 0 ? sections.keySet() : List.of(args);
        if (!sections.keySet().containsAll(chosen)) {
            System.err.println("Name any of " + sections.keySet());
            System.exit(2);
        }
        chosen.stream().map(sections::get).forEach(Runnable::run);
        System.exit(micro.table.missedAny() ? 1 : 0);
    }

    private void throughput() {
        table.section("Million checks a second", "Headgate", "Bucket4j");
        for (int keys : new int[] {1, 100_000, 1_000_000}) {
            for (boolean admitting : new boolean[] {true, false}) {
                for (int threads = 1; threads <= 2; threads++) {
                    table.ratio(
                            String.format(Locale.ROOT, "keys: %,d, %s, threads: %d", keys, verb(admitting), threads),
                            keyedCheck(Contender.HEADGATE, keys, admitting, threads)
                                    .perMicro(),
                            keyedCheck(Contender.BUCKET4J, keys, admitting, threads)
                                    .perMicro(),
                            speedTarget(keys));
                }
            }
        }
        withoutExpiry();
    }

    private void withoutExpiry() {
        table.section("The same, if the cache keeps idle keys; one thread", "Headgate", "Bucket4j");
        for (int keys : new int[] {1, 1_000_000}) {
            table.ratio(
                    String.format(Locale.ROOT, "keys: %,d, admitting", keys),
                    keyedCheck(Contender.HEADGATE, keys, true, 1).perMicro(),
                    keyedCheck(Contender.BUCKET4J_NO_EXPIRY, keys, true, 1).perMicro(),
                    speedTarget(keys));
        }
    }

    private static Target speedTarget(int keys) {
        return switch (keys) {
            case 1 -> Target.atLeast(1);
            case 1_000_000 -> Target.atLeast(5);
            default -> Target.NONE;
        };
    }

    private void layers() {
        table.section("Nanoseconds a check, by policies; 100,000 keys", "Three", "One");
        for (boolean admitting : new boolean[] {true, false}) {
            double three = layeredCheck(3, admitting).nanos();
            table.ratio(
                    verb(admitting) + ", all of two windows",
                    three,
                    layeredCheck(1, admitting).nanos(),
                    Target.atMost(4));
            table.ratio(
                    verb(admitting) + ", the one of a single window",
                    three,
                    keyedCheck(Contender.HEADGATE, LAYERED_KEYS, admitting, 1).nanos(),
                    Target.atMost(4));
        }
    }

    private void allocation() {
        table.section("Bytes allocated by a call", "Headgate", "Bucket4j");
        double view = ForkedJvms.benchmark(
                        OneRuleBenchmark.class,
                        "describe",
                        1,
                        Map.of("contender", Contender.HEADGATE, "keys", 1, "admitting", true))
                .bytes();
        table.row("the request's view, left out below", view, Target.NONE);
        for (boolean admitting : new boolean[] {true, false}) {
            table.row(
                    "check, " + verb(admitting),
                    keyedCheck(Contender.HEADGATE, LAYERED_KEYS, admitting, 1).bytes() - view,
                    keyedCheck(Contender.BUCKET4J, LAYERED_KEYS, admitting, 1).bytes(),
                    Target.atMost(200));
            table.row(
                    "check of three policies, " + verb(admitting),
                    layeredCheck(3, admitting).bytes() - view,
                    Target.NONE);
        }
        for (AdaptiveOptions.Algorithm algorithm : AdaptiveOptions.Algorithm.values()) {
            for (String call : List.of("factorFor", "recordOutcome")) {
                // JMH's own few allocations are spread over the calls.
                table.row(
                        call + ", " + algorithm.name().toLowerCase(Locale.ROOT),
                        ForkedJvms.benchmark(AdaptiveFactorBenchmark.class, call, 1, Map.of("algorithm", algorithm))
                                .bytes(),
                        Target.atMost(0.01));
            }
        }
    }

    private void memory() {
        List<String> exactHeap = List.of("-Xmx2g", "-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:MarkSweepDeadRatio=0");
        double[] ours = ForkedJvms.probe(MemoryProbe.class, exactHeap, Contender.HEADGATE);
        double[] peers = ForkedJvms.probe(MemoryProbe.class, exactHeap, Contender.BUCKET4J);
        table.section("Bytes kept", "Headgate", "Bucket4j");
        table.row("a key, the least from 500,000 to a million", ours[0], peers[0], Target.NONE);
        table.row("a key, the most", ours[1], peers[1], Target.atMost(40));
        table.row("a rule with ten keys", ours[2], peers[2], Target.atMost(8192));
    }

    private void pauses() {
        double[] ours = ForkedJvms.probe(TailLatencyProbe.class, ForkedJvms.AMPLE_HEAP, Contender.HEADGATE);
        double[] peers = ForkedJvms.probe(TailLatencyProbe.class, ForkedJvms.AMPLE_HEAP, Contender.BUCKET4J);
        table.section("Microseconds a check, over 10 million fresh keys", "Headgate", "Bucket4j");
        table.row("p99.99", ours[0], peers[0], Target.NONE);
        table.row("maximum", ours[1], peers[1], Target.NONE);
        table.row("maximum outside garbage collections", ours[2], peers[2], Target.NONE);
    }

    private void scale() {
        table.section("Nanoseconds a request, by policies and consumers", "10,000", "10");
        double few = admission(10, 10);
        table.ratio("ten consumers send", admission(10_000, 10), few, Target.atMost(1.1));
        table.ratio("all consumers send", admission(10_000, 10_000), few, Target.NONE);
        table.section("Nanoseconds to compile, by policies and consumers", "10,000", "1,000");
        table.ratio("each policy", compilation(10_000), compilation(1000), Target.atMost(2));
    }

    private void flood() {
        table.section("50 million keys in a heap of 128 MB", "Headgate", "");
        // At one a day every key held is throttled and stays; at a hundred a day newcomers evict each other.
        for (int quota : new int[] {1, 100}) {
            double[] figures = ForkedJvms.probe(KeyFloodProbe.class, List.of("-Xmx128m"), quota);
            table.row(quota + " a day: fresh keys refused", figures[0], Target.atMost(0));
            table.row(quota + " a day: throttled client freed", figures[1], Target.atMost(0));
            table.row(quota + " a day: live heap in MiB", figures[2], Target.NONE);
        }
    }

    private ForkedJvms.Score keyedCheck(Contender contender, int keys, boolean admitting, int threads) {
        Map<String, Object> parameters = Map.of("contender", contender, "keys", keys, "admitting", admitting);
        return once(OneRuleBenchmark.class, threads, parameters);
    }

    private ForkedJvms.Score layeredCheck(int policies, boolean admitting) {
        return once(
                SeveralPoliciesBenchmark.class,
                1,
                Map.of("policies", policies, "keys", LAYERED_KEYS, "admitting", admitting));
    }

    private ForkedJvms.Score once(Class<?> type, int threads, Map<String, Object> parameters) {
        return checks.computeIfAbsent(
                List.of(type, threads, parameters), absent -> ForkedJvms.benchmark(type, "check", threads, parameters));
    }

    private static double admission(int configured, int sending) {
        return ForkedJvms.benchmark(
                        ManyConsumersBenchmark.class, "admit", 1, Map.of("configured", configured, "sending", sending))
                .nanos();
    }

    private static double compilation(int configured) {
        return ForkedJvms.benchmark(CompileBenchmark.class, "compile", 1, Map.of("configured", configured))
                        .nanos()
                / configured;
    }

    private static String verb(boolean admitting) {
        return admitting ? "admitting" : "refusing";
    }
}
