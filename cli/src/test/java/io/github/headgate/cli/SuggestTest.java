package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.StringUtils;

class SuggestTest {

    /** Most clients send a few requests, and some send bursts or keep on for hours. */
    private static String traffic(long seed) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>();
        for (int client = 0; client < 1200; client++) {
            int requests = (int) Math.min(400, Math.pow(random.nextDouble(), -0.9));
            int span = List.of(2, 60, 3600, 200_000).get(random.nextInt(4));
            int start = random.nextInt(10_000);
            for (int i = 0; i < requests; i++) {
                String address =
                        client % 3 == 0 ? "2001:db8:" + client + "::" + i : "10.0." + client / 256 + "." + client % 256;
                lines.add(Run.line(
                        address,
                        client % 7 == 0 ? "user" + client / 14 : "-",
                        start + random.nextInt(span),
                        i % 9 == 8 ? "GET /actuator/health" : "GET /",
                        200));
            }
        }
        Collections.shuffle(lines, random);
        return String.join("", lines);
    }

    private static Run suggest(String log, String... options) {
        return Run.of(
                StringUtils.concatenateStringArrays(new String[] {"suggest", Run.file("access.log", log)}, options));
    }

    @ParameterizedTest
    @CsvSource({"1, 0.1%, 1", "2, 0, 0", "3, 1/100, 11", "4, 0.05, 55", "5, 20 %, 222"})
    void replayingTheSuggestionTouchesTheClientsThatItNames(long seed, String share, int allowed) {
        String log = traffic(seed);
        String yaml = suggest(log, "--share", share).out();
        Run replay = Run.replay(yaml, log);

        assertThat(replay.number("/clients")).isEqualTo(1114);
        assertThat(replay.number("/clientsRefused")).isBetween(allowed / 2L, (long) allowed);
        assertThat(replay.keys("default-limit").stream().map(key -> key.split(" ", -1)[0]))
                .containsExactlyInAnyOrderElementsOf(Pattern.compile("#   (\\S+), which sent")
                        .matcher(yaml)
                        .results()
                        .map(name -> name.group(1))
                        .toList());
    }

    @Test
    void theWindowsAreTheLowestRoundOnesThatAreNeeded() {
        String burst = Run.line("192.0.2.1", 0).repeat(7);
        String steady = IntStream.range(0, 120)
                .mapToObj(second -> Run.line("192.0.2.2", second))
                .collect(Collectors.joining());

        assertThat(suggest(burst).out()).contains("limit: [8/1m]", "touched no client");
        // 40 at once and 40 a minute are 119.3 within 119 seconds, and so too few.
        assertThat(suggest(burst + steady).out()).contains("limit: [8/1s, 50/1m]");
    }

    @Test
    void trustedProxiesAreCarriedIntoTheYaml() {
        String log = Stream.of(1, 2, 2)
                .map(client -> Run.line("10.0.0.1", 0).strip() + " \"-\" \"-\" \"192.0.2." + client + "\"\n")
                .collect(Collectors.joining());
        String yaml = suggest(log, "--trusted-proxies", "10.0.0.0/8, ::1", "--share", "50%")
                .out();

        assertThat(yaml).contains("#   192.0.2.2,");
        assertThat(Run.replay(yaml, log).keys("default-limit")).containsExactly("192.0.2.2 1/2");
        assertThat(suggest(log, "--trusted-proxies", "lb").status()).isEqualTo(2);
    }

    @Test
    void aNameFromTheLogStaysInItsComment() {
        String log =
                "{\"time\":1772409605,\"ip\":\"192.0.2.1\",\"user\":\"a\\nheadgate.guard: 1\\u2028b: [\\u0085\\uffff\"}\n"
                                .repeat(3)
                        + Run.line("192.0.2.2", 0);
        String yaml = suggest(log, "--share", "0.5").out();

        assertThat(yaml).contains("headgate.guard");
        assertThat(Run.of("check", "--strict", Run.file("a.yml", yaml)).status())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "5", "100%", "0,1", "1/0", "some"})
    void aShareThatIsNoneIsRefused(String share) {
        Run run = suggest(Run.line("192.0.2.1", 0), "--share", share);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("--share");
    }
}
