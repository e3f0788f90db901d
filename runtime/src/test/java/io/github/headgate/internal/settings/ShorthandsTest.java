package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShorthandsTest {

    private static List<Window> windowsOf(Settings properties) {
        return properties.policySet().policies().get(0).rateLimits().get(0).windows();
    }

    @Test
    void theTwoLinesAreTwoGlobalPolicies() {
        assertThat(TestConfigurations.settings(TestConfigurations.yaml("headgate: {limit: 100/1m, guard: true}")))
                .isEqualTo(TestConfigurations.settings(TestConfigurations.yaml("""
                headgate:
                  global-policies: [default-limit, default-guard]
                  policies:
                    default-limit.rate-limits: [{selectors: [consumer], windows: [{requests: 100, per: 1m}]}]
                    default-guard.concurrency: {algorithm: capacity, fair-share: [consumer]}
                """)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "100/1m",
                "100/m",
                "100 / 1 min",
                "100/60s",
                "100 per minute",
                "100 Per Minute",
                "100r/m",
                "100 requests / min",
                "'100/1m '",
                "100/PT1M",
                "1_00/1m",
                "'${NONE:100}/1m'",
                "[100/1m]",
                "[{requests: 100, per: 1m}]"
            })
    void aWindowIsReadAsMeantWhereverItStands(String text) {
        for (String yaml :
                List.of("headgate.limit: ", "headgate.policies.p.rate-limits:\n- selectors: ip\n  windows: ")) {
            assertThat(windowsOf(TestConfigurations.read(yaml + text)))
                    .containsExactly(new Window(100, Duration.ofMinutes(1)));
        }
    }

    @Test
    void formsMixInAListAndCommasMakeOne() {
        List<Window> both = List.of(new Window(10, Duration.ofSeconds(1)), new Window(300, Duration.ofMinutes(1)));

        assertThat(windowsOf(TestConfigurations.read("headgate.limit: [10/1s, {requests: 300, per: 1m}]")))
                .isEqualTo(both);
        assertThat(windowsOf(TestConfigurations.read(TestConfigurations.properties("headgate.limit=10/s, 300/m"))))
                .isEqualTo(both);
        assertThat(windowsOf(TestConfigurations.read("headgate.limit: {requests: 10, per: 1s}")))
                .isEqualTo(both.subList(0, 1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        100/1M | minutes or months
        100/M | minutes or months
        100/month | quotas
        100/week | 7d
        100/60 | Add a unit
        100 | such as 100/1m
        1.000/m | no separators
        1k/m | no separators
        -5/m | whole number
        0/m | from 1
        99999999999999999999999/m | from 1
        100/1.5m | whole number
        100/0s | above zero
        true | such as 100/1m
        """)
    void aMistakeNamesThePropertyTheValueAndTheFix(String text, String fix) {
        assertThat(TestConfigurations.mistakes("headgate.limit: " + text))
                .singleElement()
                .satisfies(mistake -> {
                    assertThat(mistake.toString()).contains("headgate.limit = \"" + text + "\"", fix);
                });
    }

    @Test
    void aThousandsSeparatorIsNotTakenForAList() {
        assertThat(TestConfigurations.mistakes("headgate.limit: 1,500/m"))
                .singleElement()
                .asString()
                .contains("no separators");
    }

    @Test
    void aBlockOfTheSameNameAddsToItAndOthersCanReplaceIt() {
        List<Policy> policies = TestConfigurations.read("""
            headgate:
              limit: 5/s
              guard: true
              policies:
                default-limit: {dry-run: true, rate-limits: []}
                default-guard.concurrency.max-limit: 50
                partners.replaces: [default-limit]
            """).policySet().policies();

        assertThat(policies.get(0).dryRun()).isTrue();
        assertThat(policies.get(0).rateLimits()).hasSize(1);
        assertThat(policies.get(1).concurrency().maxLimit()).isEqualTo(50);
        assertThat(policies.get(1).concurrency().fairShare()).containsExactly(Selector.CREDENTIAL);
        assertThat(policies.get(2).replaces()).containsExactly("default-limit");
    }

    @Test
    void twoSetsOfLimitsForItAreAMistake() {
        assertThat(TestConfigurations.mistakes(
                        "headgate: {limit: 5/s, policies.default-limit: {" + TestConfigurations.RULE + "}}"))
                .singleElement()
                .asString()
                .contains("Remove one");
    }

    @Test
    void aBlankInALaterSourceSwitchesItOff() {
        assertThat(TestConfigurations.read(
                                TestConfigurations.properties("headgate.limit="),
                                TestConfigurations.yaml("headgate.limit: 5/s"))
                        .policySet()
                        .policies())
                .isEmpty();
    }
}
