package io.github.headgate.internal.settings;

import static io.github.headgate.internal.settings.TestConfigurations.properties;
import static io.github.headgate.internal.settings.TestConfigurations.read;
import static io.github.headgate.internal.settings.TestConfigurations.refusal;
import static io.github.headgate.internal.settings.TestConfigurations.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** Property sources that are no local file. */
class OtherSourcesTest {

    private static final String RULE = "headgate.policies.p.rate-limits[0].";

    private static Map<String, Object> ruleSelecting(String selectors) {
        return Map.of(RULE + "selectors", selectors, RULE + "windows[0].requests", 5, RULE + "windows[0].per", "1m");
    }

    private static PropertySource<?> unlisted(Map<String, Object> values) {
        return new PropertySource<>("jndi") {
            @Override
            public Object getProperty(String name) {
                return values.get(name);
            }
        };
    }

    private static List<Selector> selectorsIn(Settings read) {
        return read.policySet().policies().get(0).rateLimits().get(0).selectors();
    }

    @Test
    void aBlankThatMayHaveBeenYamlIsRefusedWithTheWayToSayNone() {
        assertThat(refusal(new MapPropertySource("configserver:gateway.yml", ruleSelecting("")))
                        .mistakes())
                .singleElement()
                .asString()
                .contains("selectors", "put it in quotes", "configserver:gateway.yml");
        assertThat(selectorsIn(read(new MapPropertySource("configserver:gateway.yml", ruleSelecting("[]")))))
                .isEmpty();
    }

    @Test
    void whereNobodyWroteYamlABlankStillMeansNone() {
        assertThat(selectorsIn(read(new MapPropertySource("configserver:gateway.properties", ruleSelecting("")))))
                .isEmpty();
        assertThat(selectorsIn(read(properties(
                        RULE + "selectors=\n" + RULE + "windows[0].requests=5\n" + RULE + "windows[0].per=1m"))))
                .isEmpty();
    }

    @Test
    void aSourceThatCannotListItsNamesIsAskedForThemInItsPlaceOfPrecedence() {
        Map<String, Object> values = new HashMap<>(ruleSelecting("route"));
        values.putAll(Map.of(
                "headgate.max-keys",
                "77",
                "headgate.client.trusted-proxies[0]",
                "10.0.0.1",
                "headgate.client.trusted-proxies[1]",
                "10.0.0.2"));
        PropertySource<?> file = yaml("headgate: {max-keys: 5, policies.p: {" + TestConfigurations.RULE + "}}");

        Settings above = read(unlisted(values), file);

        assertThat(above.policySet().maxKeys()).isEqualTo(77);
        assertThat(above.client().trustedProxies()).hasSize(2);
        assertThat(selectorsIn(above)).containsExactly(Selector.ROUTE);
        assertThat(read(file, unlisted(values)).policySet().maxKeys()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policies.p.concurrency.max-wait: 500                  | Add a unit
            policies.p.concurrency.max-wait: 11m                  | from 0s to 10m
            policies.p.concurrency.max-wait: -1s                  | from 0s to 10m
            policies.p.concurrency: {steer: true, scope: policy}  | Use scope: service
            filter-order: 20000, policies.p.concurrency.steer: on | Lower headgate.filter-order
            policies.p.when: {methods: [GET], ignore-case: true}  | applies to paths
            policies.p.concurrency.fair-share: [cookie]           | cookie:NAME
            reveal: ['cookie:sid']                                | none is ever shown
            """)
    void aMistakeInWaitingSteeringOrSelectingNamesItsFix(String setting, String fix) {
        assertThat(refusal(yaml("headgate: {" + setting + "}")).mistakes())
                .singleElement()
                .asString()
                .contains(fix);
    }
}
