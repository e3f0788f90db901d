package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** Whatever Spring can load, as YAML, properties or variables, is reported or gives policies that compile. */
public class ReaderInputsTest {

    public static List<String> seeds() {
        return List.of(
                "headgate: {global-policies: [p], policies.p: {replaces: [], " + TestConfigurations.RULE
                        + ", adaptive: {min-factor: 0.5}, concurrency: {fair-share: [header: a]}}}",
                "headgate:\n  policies:\n    p:\n      when: &c {paths: [/a/**], cidrs: ['::1'], claims: {a.b: [0123, no]}}\n      unless: *c\n",
                "headgate: {consumers: {007: {api-keys: [1_0]}}, listeners.a: {port: 80, hosts: a}, services.a.uris: 'lb://a'}",
                "spring.cloud.gateway.routes[0].metadata.headgate-policies=a\nspring.cloud.gateway.routes[0].id=a",
                "headgate.client.trusted-proxies=10.0.0.0/8\nheadgate.routes[a.b].policies[0]=${a:b}",
                "HEADGATE_POLICIES_A_B_RATE_LIMITS_0_SELECTORS=ip\nHEADGATE_PORT=1");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void isReportedOrCompiles(String text) {
        check(() -> TestConfigurations.yaml(text));
        check(() -> TestConfigurations.properties(text));
        check(() -> TestConfigurations.variables(
                text.lines().filter(line -> line.contains("=")).toArray(String[]::new)));
    }

    private static void check(Supplier<PropertySource<?>> load) {
        ConfigurableEnvironment environment;
        try {
            environment = TestConfigurations.environment(List.of(load.get()));
        } catch (RuntimeException | StackOverflowError refusedBySpring) {
            return;
        }
        try {
            Settings settings = SettingsReader.read(environment, TestConfigurations.NO_REDIS);
            assertThat(TestConfigurations.compile(settings).engine().policies())
                    .hasSameSizeAs(settings.policySet().policies());
        } catch (InvalidConfigurationException report) {
            assertThat(report.mistakes())
                    .isNotEmpty()
                    .allMatch(mistake ->
                            !mistake.property().isEmpty() && !mistake.fix().isBlank());
        }
    }
}
