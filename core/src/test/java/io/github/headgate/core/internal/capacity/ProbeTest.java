package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeTest {
    /**
     * The baseline is 10 ms with a spread of 0.25. A step is {@code in flight:ms:spread}, with a {@code +} if nothing
     * is shed. Each answer is the number in flight to try next, or the verdict.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            latency returns to the baseline | 40:20:.1 22:11:.25 | QUEUE
            latency falls to near the baseline | 40:25:.1 22:13.9:.2 | QUEUE
            cuts go on while latency falls | 80:40:.1 40:20:.1 20:14:.2 10:10:.25 | 22 11 QUEUE
            cuts go on below the baseline while in step | 40:12:.1 20:6:.1 10:4:.25 | 11 QUICKER
            a cut that did not take is not repeated | 40:12:.1 36:6:.1 | QUICKER
            the last request is not cut | 3:12:.1 1.5:6:.1 1:3:.1 | 1 QUICKER
            a small fall leads to a rise | 40:20:.1 20:17.5:.1 | 60
            stretched calls rise further | 20:50:.25 10:50:.25 40:55:.25+ | 40 SLOWER
            a rise under shedding must add forty | 20:50:.25 10:50:.25 49:50:.25 50:50:.25 | 40 80 SLOWER
            a rise that leaves demand behind adds sixteen | 20:50:.1 4:50:.1 19:50:.1+ 20:50:.1+ | 12 12 SLOWER
            stretched calls must triple | 99:50:.25 50:50:.25 149:50:.25 150:50:.25 | 200 400 SLOWER
            other calls must quadruple | 99:50:.1 50:50:.1 199:50:.1 200:50:.1 | 150 300 SLOWER
            three calm readings stand for a rise | 20:50:.1 10:50:.1 17:50:.1 17:50:.1 17:50:.1 | 30 30 30 SLOWER
            a rise that nearly fills goes on | 20:50:.1 10:50:.1 18:50:.1 | 30 60
            latency falls in a rise | 20:50:.1 10:50:.1 30:45:.1 | 30 SHARED
            latency rises twice but not in step | 20:50:.1 10:50:.1 30:60:.1 48:70:.1 | 30 48 SHARED
            latency rises with no demand to test it | 20:50:.1 10:50:.1 30:60:.1+ | 30 SHARED
            latency leaps though the load hardly rose | 20:50:.1 10:50:.1 12:99:.1+ | 30 SHARED
            latency rises in step | 20:50:.1 10:50:.1 30:150:.1 | 30 REPEAT
            calls draw together in the rise | 20:50:.25 10:50:.25 40:70:.1 | 40 SLOWER
            calls that were close already prove nothing | 20:50:.1 10:50:.1 30:70:.01 | 30 48
            """)
    void judges(String what, String steps, String answers) {
        assertThat(run(new Baseline(Readings.of(5, 10, 0.25)), false, steps)).isEqualTo(answers);
    }

    @Test
    void onlyTheFirstExperimentCutsThroughABaselineOfUniformCalls() {
        Baseline baseline = new Baseline(Readings.of(20, 100, 0.01));
        assertThat(run(baseline, false, "40:200:.01 20:100:.01 11:100:.01")).isEqualTo("11 QUEUE");
        assertThat(run(baseline, false, "40:200:.01 20:100:.05")).isEqualTo("QUEUE");
        baseline.settle();
        assertThat(run(baseline, false, "40:200:.01 20:100:.01")).isEqualTo("QUEUE");
    }

    @Test
    void aRoutineExperimentDoesNotTrustShape() {
        assertThat(run(new Baseline(Readings.of(5, 10, 0.25)), true, "20:50:.25 10:50:.25 30:55:.25+"))
                .isEqualTo("30 SHARED");
    }

    @Test
    void aSecondRunWithTheSameFindingIsBelieved() {
        Baseline baseline = new Baseline(Readings.of(5, 10, 0.25));
        assertThat(run(baseline, false, "20:40:.1 10:40:.1 30:150:.1")).endsWith("REPEAT");
        assertThat(run(baseline, false, "20:50:.1 10:50:.1 30:150:.1")).endsWith("REPEAT");
        assertThat(run(baseline, false, "20:50:.1 10:50:.1 30:150:.1")).endsWith("SLOWER");
    }

    @Test
    void reportsTheLatencyFoundAndTheLoadBorne() {
        Probe experiment = new Probe(new Baseline(Readings.of(5, 10, 0.25)), Readings.of(20, 50, 0.25), false);
        assertThat(experiment.level()).isEqualTo(11);
        experiment.judge(Readings.of(10, 50, 0.25), true);
        experiment.judge(Readings.of(60, 52, 0.25), true);
        assertThat(experiment.finding().mean()).isEqualTo(51e6);
        assertThat(experiment.borne()).isEqualTo(60);
    }

    private static String run(Baseline baseline, boolean routine, String script) {
        List<String> steps = List.of(script.split(" "));
        Probe experiment = new Probe(baseline, reading(steps.get(0)), routine);
        StringJoiner answers = new StringJoiner(" ");
        for (String step : steps.subList(1, steps.size())) {
            Probe.Verdict verdict = experiment.judge(reading(step), !step.endsWith("+"));
            answers.add(verdict == Probe.Verdict.OPEN ? Long.toString(Math.round(experiment.level())) : verdict.name());
        }
        return answers.toString();
    }

    private static LatencyStats reading(String step) {
        double[] parts = Stream.of(step.replace("+", "").split(":"))
                .mapToDouble(Double::parseDouble)
                .toArray();
        return Readings.of(parts[0], parts[1], parts[2]);
    }
}
