package io.github.headgate.http;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.WireMock;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.context.environment.EnvironmentManager;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SimpleCommandLinePropertySource;

/** The files are, from the lowest precedence: a ConfigMap's, a server's, a properties file, and a config tree. */
@ExtendWith(BlockingCallCheck.class)
class EditedFileTest {

    private static final AtomicLong NANOS = new AtomicLong();
    private static final WireMockServer SERVER =
            new WireMockServer(WireMockConfiguration.options().dynamicPort().bindAddress("127.0.0.1"));

    @TempDir
    static Path folder;

    private static Path limits;
    private static Gateway gateway;
    private static Generations generations;

    private long generation;

    static class OwnTime {
        @Bean
        Ticker ticker() {
            return NANOS::get;
        }
    }

    @BeforeAll
    static void start() throws IOException {
        SERVER.start();
        SERVER.stubFor(WireMock.any(WireMock.urlEqualTo("/remote.properties"))
                .willReturn(WireMock.ok("headgate.client.ipv6-prefix=56")));
        swapLinks(limit(1));
        limits = Files.createSymbolicLink(folder.resolve("limits.yml"), Path.of("..data/limits.yml"));
        Files.createDirectory(folder.resolve("tree"));
        gateway = Gateway.start("""
                spring.profiles.active: prod
                spring.cloud.gateway.server.webflux.routes: [{id: a, uri: '%s', predicates: ['Path=/a']}]
                spring.config.import:
                  - file:%s
                  - optional:http://127.0.0.1:%d/remote.properties
                  - optional:file:%s/late.properties
                  - configtree:%4$s/tree/
                """.formatted(Upstreams.mock(), limits, SERVER.port(), folder), "", OwnTime.class);
        generations = gateway.context.getBean(Generations.class);
    }

    @AfterAll
    static void stop() {
        SmartLifecycle watcher = gateway.context.getBean("headgateFileWatcher", SmartLifecycle.class);
        gateway.close();
        SERVER.stop();
        assertThat(watcher.isRunning()).isFalse();
    }

    @BeforeEach
    void beginWithALimitOfOne() throws IOException {
        edit(limit(1));
        NANOS.addAndGet(Duration.ofHours(1).toNanos());
        assertThat(generations.reloadError()).isNull();
        generation = generations.current().number();
    }

    private static String limit(int perMinute) {
        return "headgate.limit: " + perMinute + "/1m\n";
    }

    /** As the kubelet does it. */
    private static void swapLinks(String yaml) throws IOException {
        Path version = Files.createTempDirectory(folder, "..version");
        Files.writeString(version.resolve("limits.yml"), yaml);
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), version.getFileName());
        Files.move(link, folder.resolve("..data"), ATOMIC_MOVE);
    }

    private static void pass(long millis) {
        Runnable watcher = gateway.context.getBean("headgateFileWatcher", Runnable.class);
        watcher.run();
        NANOS.addAndGet(millis * 1_000_000);
        watcher.run();
    }

    private static void edit(String yaml) throws IOException {
        Files.writeString(limits, yaml);
        // Two edits of one size may here come within one tick of the file system's clock.
        Files.setLastModifiedTime(limits, FileTime.fromMillis(NANOS.get() / 1_000_000));
        pass(2000);
    }

    private static Settings settings() {
        return generations.current().settings();
    }

    private static int limitInForce() {
        return Integer.parseInt(gateway.get("/a").header("X-RateLimit-Limit"));
    }

    private static double failedMeter() {
        return gateway.context
                .getBean(MeterRegistry.class)
                .get("headgate.reload.failed")
                .gauge()
                .value();
    }

    @Test
    void aConfigMapsSwapOfLinksTakesEffectByItselfAndKeepsWhatWasSpent() throws IOException {
        gateway.get("/a");
        swapLinks(limit(3));

        await().atMost(Duration.ofSeconds(10)).until(() -> {
            NANOS.addAndGet(Duration.ofMillis(250).toNanos());
            return generations.current().number() == generation + 1;
        });
        assertThat(gateway.statuses(3, "/a")).containsExactly(200, 200, 429);
    }

    @Test
    void aFileMustBeStillForTwoSeconds() throws IOException {
        Files.writeString(limits, limit(20));
        pass(1500);
        Files.writeString(limits, limit(300));
        pass(1999);
        assertThat(limitInForce()).isOne();

        pass(1);
        assertThat(limitInForce()).isEqualTo(300);
        assertThat(generations.current().number()).isEqualTo(generation + 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            headgate.limit: many/1m                   | many
            headgate: {limit: 5/1m, hush              | malformed at line 1
            ``                                        | is empty or missing
            `# headgate.limit: 5/1m`                  | is empty or missing
            logging.level.some: info                  | limits.yml is gone
            headgate:                                 | limits.yml is gone
            headgate.policies:                        | limits.yml is gone
            headgate.filter-order: 1000               | No policy would be attached
            headgate.policies.p.priority: normal      | No policy would be attached
            {headgate.limit: 5/1m, spring.config.import: nowhere.yml}          | nowhere.yml' is missing
            headgate: {limit: 5/1m, consumers.a.api-keys: ['{cipher}hush']}    | takes a refresh
            """)
    void aBadOrCutOffFileChangesNothingUntilAGoodOneComes(String yaml, String reason) throws IOException {
        try (Logs logs = new Logs()) {
            edit(yaml);
            pass(2000);

            assertThat(gateway.statuses(2, "/a")).containsExactly(200, 429);
            assertThat(gateway.endpoint("").json("reloadError").toString())
                    .contains(reason)
                    .doesNotContain("hush");
            assertThat(logs.with(reason)).hasSize(1);
            assertThat(failedMeter()).isOne();
        }
        edit(limit(1));
        assertThat(failedMeter()).isZero();
        assertThat(generations.current().number()).isEqualTo(generation);
    }

    @ParameterizedTest
    @ValueSource(strings = {"headgate:", "headgate.policies.p.priority: normal"})
    void aRefreshDoesNotLetInAFileThatWasRefusedAsCutOff(String yaml) throws IOException {
        edit(yaml);

        gateway.context.getBean(ContextRefresher.class).refreshEnvironment();

        assertThat(gateway.statuses(2, "/a")).containsExactly(200, 429);
        assertThat(failedMeter()).isOne();
    }

    @Test
    void aMissingFileChangesNothing() throws IOException {
        Files.delete(limits.toRealPath());
        pass(2000);
        assertThat(limitInForce()).isOne();
        assertThat(generations.reloadError()).contains("limits.yml", "missing");

        swapLinks(limit(4));
        pass(2000);
        assertThat(limitInForce()).isEqualTo(4);
    }

    @Test
    void allLimitsEndIfTheFileSaysSo() throws IOException {
        edit("headgate.global-policies: []");

        assertThat(gateway.admitted(3, "/a")).isEqualTo(3);
    }

    @Test
    void anEditOutsideHeadgateMakesNoGeneration() throws IOException {
        edit("# A comment\nother: 1\n" + limit(1));

        assertThat(generations.current().number()).isEqualTo(generation);
    }

    @Test
    void routesAndOtherPropertiesStayAndTheRunningRoutesAreAudited() throws IOException {
        try (Logs logs = new Logs()) {
            edit("""
                    spring.cloud.gateway.server.webflux.routes:
                      - {id: b, uri: 'no://op', predicates: ['Path=/b'], metadata.headgate-policies: [absent]}
                    other: 1
                    headgate: {limit: 7/1m, routes.b.policies: [p], policies.p.priority: normal}
                    """);

            assertThat(limitInForce()).isEqualTo(7);
            assertThat(gateway.get("/b").status()).isEqualTo(404);
            assertThat(gateway.context.getEnvironment().getProperty("other")).isNull();
            logs.awaitLine("unknown route 'b'");
        }
    }

    @Test
    void documentsFollowTheRunningProfilesAndPlaceholdersTheirValues() throws IOException {
        String documents = """
                headgate.limit: 2/1m
                ---
                spring.config.activate.on-profile: prod
                mine.rate: %d
                headgate.limit: ${mine.rate}/1m
                ---
                spring.config.activate.on-profile: test
                headgate.limit: 9/1m
                """;
        edit(documents.formatted(5));
        assertThat(limitInForce()).isEqualTo(5);
        edit(documents.formatted(60));
        assertThat(limitInForce()).isEqualTo(60);

        gateway.reloadHeadgate("");
        edit(limit(3));
        assertThat(limitInForce()).isEqualTo(3);
        gateway.reloadHeadgate("");
        assertThat(limitInForce()).isEqualTo(3);
    }

    @Test
    void aServersPropertiesStayInTheirPlaceAndItIsNotAsked() throws IOException {
        SERVER.resetRequests();
        edit(limit(2) + "headgate.client.ipv6-prefix: 48\n---\nheadgate.client.ipv6-prefix: 40");

        assertThat(limitInForce()).isEqualTo(2);
        assertThat(settings().client().ipv6Prefix()).isEqualTo(56);
        assertThat(SERVER.getAllServeEvents()).isEmpty();
    }

    @Test
    void laterFilesWinAndArgumentsWinOverAll() throws IOException {
        assertThat(maxKeysAfter("late.properties", "headgate.max-keys=1000")).isEqualTo(1000);
        assertThat(maxKeysAfter("limits.yml", limit(1) + "headgate.max-keys: 2000"))
                .isEqualTo(1000);
        assertThat(maxKeysAfter("tree/headgate.max-keys", "3000\n")).isEqualTo(3000);
        assertThat(maxKeysAfter("late-prod.properties", "headgate.max-keys=4000"))
                .isEqualTo(4000);

        gateway.context
                .getEnvironment()
                .getPropertySources()
                .addFirst(new SimpleCommandLinePropertySource("--headgate.max-keys=5000"));
        assertThat(maxKeysAfter("late-prod.properties", "headgate.max-keys=60000"))
                .isEqualTo(5000);
    }

    private static int maxKeysAfter(String file, String content) throws IOException {
        Files.writeString(folder.resolve(file), content);
        pass(2000);
        assertThat(generations.reloadError()).isNull();
        return settings().policySet().maxKeys();
    }

    @Test
    void editsAndRefreshesMayFollowEachOther() throws IOException {
        edit(limit(2));
        gateway.context.getBean(EnvironmentManager.class).setProperty("unrelated", "1");
        assertThat(limitInForce()).isEqualTo(2);

        Files.writeString(limits, limit(30));
        assertThat(gateway.post("/actuator/refresh", "{}").status()).isEqualTo(200);
        pass(2000);
        assertThat(limitInForce()).isEqualTo(30);
        assertThat(generations.current().number()).isEqualTo(generation + 3);

        edit(limit(4));
        Files.writeString(limits, "");
        gateway.reloadHeadgate("");
        assertThat(limitInForce()).isEqualTo(4);
        assertThat(generations.reloadError()).contains("is empty");
    }
}
