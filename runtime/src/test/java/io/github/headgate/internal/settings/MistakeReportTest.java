package io.github.headgate.internal.settings;

import static io.github.headgate.internal.settings.TestConfigurations.refusal;
import static io.github.headgate.internal.settings.TestConfigurations.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.internal.generation.StartUpWarnings;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

class MistakeReportTest {

    @Test
    void onePassFindsEveryMistakeAndSaysWhereItIs() {
        InvalidConfigurationException report = refusal(yaml("""
                headgate:
                  global-policies: [per-clinet]
                  max-keys: lots
                  policies:
                    per-client:
                      rate-limits:
                        - selectors: [ipp]
                          windows:
                            - {requests: 0, per: 60, brust: 9}
                      concurrency: {decrease-factor: 1}
                """));

        assertThat(report.mistakes())
                .extracting(Mistake::value)
                .containsExactlyInAnyOrder("per-clinet", "lots", "ipp", "0", "60", "9", "1");
        assertThat(report.getMessage())
                .startsWith("Headgate's configuration has 7 mistakes:")
                .containsSubsequence("headgate.max-keys = \"lots\"", "Write a whole number", "application.yml", "3:13");
    }

    @Test
    void aLongReportIsCutAndSaysSo() {
        String names = IntStream.range(0, 130).mapToObj(i -> "p" + i).collect(Collectors.joining(","));

        assertThat(refusal(yaml("headgate.global-policies: [" + names + "]")).getMessage())
                .contains("130 mistakes", "\"p99\"")
                .doesNotContain("\"p100\"")
                .endsWith("and 30 more.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "consumers: {a.api-keys: [s3cr3t], b.api-keys: [s3cr3t]}",
                "consumers.a.api-key: s3cr3t",
                "consumers.a.keys: [s3cr3t]",
                "consumers.a: s3cr3t",
                "consumers: s3cr3t",
                "consumers.a: {api-keys: first, s3cr3t}",
                "consumers.a: {api-keys: first, s3cr3t.v2}",
                "consumers.a.api-keys: {s3cr3t: x}",
                "consumers.a.api-keys: ['s3cr3t${NONE}']",
                "consumer.a.api-keys: [s3cr3t]",
                "api-keys: s3cr3t",
                "client.apiKey: s3cr3t",
                "policies.p.when.headers.Authorization: ['s3cr3t${NONE}']",
                "redis.password: s3cr3t",
                "redis.url: 'redis://user:a@b/s3cr3t@cache'"
            })
    void aSecretIsNeverShown(String line) {
        assertThat(refusal(yaml("headgate." + line)).getMessage())
                .contains("headgate.")
                .doesNotContain("s3cr3t");
    }

    @Test
    void aKeyIsKeptOnlyAsADigest() {
        Settings properties = TestConfigurations.read("headgate.consumers.acme.api-keys: [s3cr3t]");

        assertThat(properties.apiKeyOwners()).isEqualTo(Map.of(Sha256.hex("s3cr3t"), "acme"));
        assertThat(properties.toString()).doesNotContain("s3cr3t");
    }

    @Test
    void aKeyThatArrivesAsANumberIsRefused() {
        PropertySource<?> server = new MapPropertySource("server", Map.of("headgate.consumers.a.api-keys[0]", 83));

        assertThat(refusal(server).getMessage()).contains("Put it in quotes").doesNotContain("83");
    }

    @Test
    void aPolicyNamedAfterPasswordsStillShowsItsValues() {
        assertThat(TestConfigurations.mistakes("headgate.policies.password-reset.priority: high"))
                .extracting(Mistake::value)
                .containsExactly("high");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policies.p: {RULE, adaptive.ewma-window: 61m} | headgate.policies.p.adaptive.ewma-window is over an hour
            migrate-request-rate-limiter: true            | set headgate.store: redis
            policies.p: {RULE, adaptive.ewma-window: 1h}  |
            """)
    void warnsOfWhatIsLegalButUnlikely(String line, String warning) {
        Settings settings = TestConfigurations.read("headgate." + line.replace("RULE", TestConfigurations.RULE));
        // With a directory, a policy need not be attached anywhere.
        List<String> warnings =
                new StartUpWarnings(TestConfigurations.compile(settings), List.of(), null, true, true).all();

        assertThat(warnings).hasSize(warning == null ? 0 : 1).allMatch(text -> text.contains(warning));
    }
}
