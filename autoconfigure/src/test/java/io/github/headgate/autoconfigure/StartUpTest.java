package io.github.headgate.autoconfigure;

import static io.github.headgate.autoconfigure.TestGateways.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.lifecycle.NoServerAutoConfiguration;
import io.github.headgate.internal.settings.TestConfigurations;
import io.github.headgate.spi.RefusalWriter;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.gateway.handler.FilteringWebHandler;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import reactor.core.publisher.Mono;

/** Starts real gateways. */
@ExtendWith(OutputCaptureExtension.class)
class StartUpTest {

    @Test
    void mistakesStopTheApplicationWithOneReportAndNoStackTrace(CapturedOutput output) {
        assertThatThrownBy(() -> start("""
                headgate:
                  enabled: flase
                  consumers.acme.api-key: s3cr3t
                  policies.p.rate-limits:
                    - selectors:
                      windows: [{requests: 5, per: 60}]
                      store: redis
                spring.autoconfigure.exclude:
                  - org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration
                  - org.springframework.boot.data.redis.autoconfigure.DataRedisReactiveAutoConfiguration
                  - org.springframework.cloud.gateway.config.GatewayRedisAutoConfiguration
                """)).hasRootCauseInstanceOf(InvalidConfigurationException.class);

        assertThat(output.getAll().substring(output.getAll().indexOf("APPLICATION FAILED TO START")))
                .contains(
                        "5 mistakes",
                        "headgate.enabled = \"flase\"",
                        "Did you mean 'api-keys'?",
                        "A rule needs selectors",
                        "spring-boot-starter-data-redis-reactive",
                        "Jedis or Redisson")
                .containsSubsequence(
                        "headgate.policies.p.rate-limits[0].windows[0].per = \"60\"",
                        "as in 60s",
                        "application.yml",
                        "6:36");
        assertThat(output.getAll()).doesNotContain("s3cr3t", "\tat ");
    }

    @Test
    void switchedOffItRegistersNothingAndReadsNothing() {
        try (ConfigurableApplicationContext context =
                start("headgate: {enabled: false, migrate-request-rate-limiter: true, max-keys: lots}")) {
            assertThat(context.getBeanNamesForType(FilteringWebHandler.class)).hasSize(1);
            assertThat(context.getBeanDefinitionNames())
                    .noneMatch(name -> name.startsWith("headgate") || name.startsWith("io.github.headgate"));
        }
    }

    @Test
    void warningsAreLoggedAndDoNotStopIt(CapturedOutput output) {
        try (ConfigurableApplicationContext context = start("""
                headgate:
                  routes.gone.policies: [guard]
                  policies:
                    orphan: {RULE}
                    guard: {RULE, adaptive.ewma-window: 2h}
                spring.cloud.gateway.server.webflux.routes:
                  - {id: a, uri: "http://127.0.0.1:1", predicates: [Path=/a], metadata: {headgate-policies: [guard]}}
                """.replace("RULE", TestConfigurations.RULE))) {
            await().untilAsserted(() -> assertThat(output.getAll())
                    .contains(
                            "'orphan' is attached nowhere",
                            "unknown route 'gone'",
                            "over an hour",
                            "route 'a', which has no response timeout")
                    .doesNotContain("'guard' is attached nowhere"));
            assertThat(context.isRunning()).isTrue();
        }
    }

    @Test
    void withARedisHostButNoStoreTheStartUpLineSaysWhereItCounts(CapturedOutput output) {
        start("headgate.limit: 1/1h\nspring.data.redis.host: 127.0.0.1\nlogging.level.io.github.headgate: info")
                .close();

        assertThat(output.getAll()).contains("counts in this instance alone", "set headgate.store: redis");
    }

    @Test
    void theTickerAndTheRefusalWriterGiveWayToTheApplicationsOwn() {
        Ticker ticker = () -> 0;
        RefusalWriter writer = (exchange, refusal) -> Mono.empty();
        ApplicationContextInitializer<GenericApplicationContext> own = context -> {
            context.registerBean("ownTicker", Ticker.class, () -> ticker);
            context.registerBean("ownWriter", RefusalWriter.class, () -> writer);
        };

        try (ConfigurableApplicationContext context = start("headgate.limit: 1/1h", own)) {
            assertThat(context.getBeanNamesForType(Ticker.class)).containsExactly("ownTicker");
            assertThat(context.getBeanNamesForType(RefusalWriter.class)).containsExactly("ownWriter");
            assertThat(context.getBean(Generations.class).state().ticker()).isSameAs(ticker);
        }
    }

    @Test
    void withNoWebServerOneErrorSaysThatNothingIsLimited(CapturedOutput output) {
        ApplicationContextRunner noServer = new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(HeadgateAutoConfiguration.class, NoServerAutoConfiguration.class));
        noServer.run(context -> assertThat(context).hasNotFailed());
        assertThat(output.getAll()).doesNotContain("limits nothing");

        noServer.withPropertyValues("headgate.limit=1/1s")
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(output.getAll()).containsOnlyOnce("Headgate is configured, but limits nothing");
    }

    @Test
    void configpropsShowsTheSettingsInForceWithoutSecrets() throws IOException {
        try (ConfigurableApplicationContext context = start("""
                management.endpoint.configprops.show-values: always
                headgate:
                  consumers.acme: {api-keys: [s3cr3t], policies: [p]}
                  services.orders.uris: ["http://ann:s3cr3t@orders:80"]
                  policies.p: {when.headers.X-Token: [s3cr3t], concurrency.max-wait: 2s, RULE}
                """.replace("RULE", TestConfigurations.RULE))) {
            String shown =
                    TestGateways.exchange(TestGateways.portOf(context), "127.0.0.1", "/actuator/configprops/headgate");

            assertThat(shown)
                    .contains(
                            "\"maxKeys\":1000000",
                            "\"selectors\":[\"ip\"]",
                            "\"maxWait\":\"PT2S\"",
                            "http://orders:80",
                            "acme")
                    .doesNotContain("s3cr3t", Sha256.hex("s3cr3t"));
        }
    }
}
