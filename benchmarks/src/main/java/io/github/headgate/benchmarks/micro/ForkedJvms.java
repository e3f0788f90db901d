package io.github.headgate.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Takes each measurement in a JVM of its own. */
final class ForkedJvms {

    static final List<String> AMPLE_HEAP = List.of("-Xms2g", "-Xmx2g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch");

    private static final TimeValue ITERATION = TimeValue.milliseconds(500);

    /** Medians over the iterations: calls a microsecond by all threads together, and bytes allocated by one call. */
    record Score(double perMicro, double bytes) {

        double nanos() {
            return 1000 / perMicro;
        }
    }

    private ForkedJvms() {}

    static Score benchmark(Class<?> type, String method, int threads, Map<String, Object> parameters) {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(type.getName() + "." + method) + "$")
                .threads(threads)
                .forks(1)
                .jvmArgs(AMPLE_HEAP.toArray(String[]::new))
                .warmupIterations(4)
                .warmupTime(ITERATION)
                .measurementIterations(5)
                .measurementTime(ITERATION)
                .timeUnit(TimeUnit.MICROSECONDS)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        parameters.forEach((name, value) -> options.param(name, value.toString()));
        try {
            RunResult result = new Runner(options.build()).runSingle();
            return new Score(
                    result.getPrimaryResult().getStatistics().getPercentile(50),
                    Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                            .getStatistics()
                            .getPercentile(50));
        } catch (RunnerException e) {
            throw new IllegalStateException(type.getSimpleName() + " failed with " + parameters, e);
        }
    }

    /** The numbers that a main class prints, one on each line. */
    static double[] probe(Class<?> main, List<String> flags, Object argument) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument.toString()));
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(main.getSimpleName() + " failed with " + argument);
            }
            return output.lines().mapToDouble(Double::parseDouble).toArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
