package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.EventReceiver;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Counts through a change of store, a Redis that loses them, a stop in an outage and a backup. */
@Tag("slow")
class LastingBooksTest {

    private static final String[] ACME = PlanGateways.ACME;

    private final RedisServer redis = new RedisServer("enable-debug-command yes");
    private final Path file = Programs.scratchFile("folder", "").resolveSibling("usage.db");

    private static String plan(int limit) {
        return QuotaCases.yaml(QuotaCases.quota(limit, "report-by: [day]"), "redis.timeout: 500ms");
    }

    @BeforeEach
    void january() {
        PlanGateways.CLOCK.set("2027-01-15T00:00:00Z");
        Upstreams.reset();
    }

    @AfterEach
    void stopRedis() {
        redis.close();
    }

    /** Each row's key, count, credit and whether it is complete, once there is a report. */
    private static List<String> rows(Gateway gateway, String query) {
        Reply report = await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .until(() -> gateway.endpoint("/reports/usage?format=csv&" + query), reply -> reply.status() == 200);
        return report.body()
                .lines()
                .skip(1)
                .map(line -> line.split(",", -1))
                .map(cells -> String.join(" ", cells[1], cells[4], cells[cells.length - 2], cells[cells.length - 1]))
                .toList();
    }

    private static void credit(Gateway gateway) {
        gateway.post(
                "/actuator/headgate/overrides/credit",
                "{\"key\": \"acme\", \"quota\": \"calls\", \"amount\": 2, \"reason\": \"r\", \"id\": \"a\"}");
    }

    @Test
    void eachFileIsAddedToRedisOnceEvenFromABackupThatWasTakenWhileItRan() throws SQLException {
        Path backup = file.resolveSibling("backup.db");
        try (Gateway local = PlanGateways.start(null, file, plan(100))) {
            local.statuses(74, "/live/x", ACME);
            credit(local);
            rows(local, "");
            try (Connection reader = DriverManager.getConnection("jdbc:sqlite:" + file);
                    Statement statement = reader.createStatement()) {
                statement.execute("VACUUM INTO '" + backup + "'");
            }
        }
        try (Gateway restored = PlanGateways.start(null, backup, plan(100))) {
            await().untilAsserted(() -> assertThat(rows(restored, "")).containsExactly("acme 74 2 false"));
        }

        try (Gateway first = PlanGateways.start(redis, file, plan(100));
                Gateway second = PlanGateways.start(redis, backup, plan(100))) {
            credit(second);
            assertThat(first.admitted(30, "/live/x", ACME)).isEqualTo(28);
            assertThat(rows(first, "by=day"))
                    .map(row -> row.replaceFirst(" \\w+$", ""))
                    .containsExactly("acme 102 0", "acme 0 2");
        }
    }

    @Test
    void aBackgroundJobFollowsItsQuotaToRedisWhereAnotherInstanceSettlesIt() {
        String tokens = QuotaCases.yaml(QuotaCases.quota(9000, "charge.tokens: total"), "redis.timeout: 500ms");
        try (Gateway local = PlanGateways.start(null, file, tokens)) {
            Upstreams.answer(WireMock.ok("{\"id\": \"r1\", \"status\": \"queued\"}"));
            local.post("/v1/responses", "{\"input\": \"weirs\", \"max_output_tokens\": 2000}", ACME);
        }
        try (Gateway first = PlanGateways.start(redis, file, tokens);
                Gateway second = PlanGateways.start(redis, tokens)) {
            assertThat(rows(first, "")).singleElement().asString().matches("acme 20\\d\\d 0 true");
            Upstreams.answer(
                    WireMock.ok(
                            "{\"id\": \"r1\", \"status\": \"completed\", \"usage\": {\"input_tokens\": 9, \"output_tokens\": 491}}"));

            second.get("/v1/responses/r1", ACME);

            await().untilAsserted(() -> assertThat(rows(second, "")).containsExactly("acme 500 0 true"));
        }
    }

    @Test
    void aRefreshToRedisAddsTheCountsToThoseOfTheOthers() {
        try (Gateway moving = PlanGateways.start(redis, file, plan(100).replace("per:", "store: local, per:"));
                Gateway other = PlanGateways.start(redis, plan(100))) {
            moving.statuses(7, "/live/x", ACME);
            other.statuses(7, "/live/x", ACME);

            moving.reload(plan(100));

            assertThat(rows(moving, "")).containsExactly("acme 14 0 true");
            assertThat(moving.endpoint("").json("reloadWarnings")).isNull();
        }
    }

    @Test
    void aRedisThatRestartsEmptyGetsBackWhatTheInstancesKnowAndTheRestIsMarked() {
        try (Gateway first = PlanGateways.start(redis, plan(48));
                Gateway second = PlanGateways.start(redis, plan(48))) {
            credit(first);
            second.statuses(10, "/live/x", ACME);
            first.statuses(40, "/live/x", ACME);
            rows(first, "");

            redis.kill();
            redis.restart();

            // A report may come just before the instance notices the loss itself, and begins a short outage.
            await().atMost(Duration.ofSeconds(30))
                    .during(Duration.ofSeconds(1))
                    .untilAsserted(() ->
                            assertThat(rows(second, "by=day")).containsExactly("acme 50 0 false", "acme 0 2 false"));
            PlanGateways.NANOS.addAndGet(Duration.ofMinutes(1).toNanos());
            assertThat(second.admitted(5, "/live/x", ACME)).isZero();
            assertThat(rows(first, "at=2026-12-01")).containsExactly("#lost 0 0 false");
            PlanGateways.CLOCK.set("2027-02-02T00:00:00Z");
            first.get("/live/x", ACME);
            assertThat(rows(first, "")).containsExactly("acme 1 0 true");
        }
    }

    @Test
    void aRedisThatGoesBackAsALaggingReplicaDoesIsPutRightBeforeItAdmitsMore() {
        try (Gateway gateway = PlanGateways.start(redis, plan(50))) {
            gateway.statuses(10, "/live/x", ACME);
            rows(gateway, "");
            redis.cli("SAVE");
            gateway.statuses(40, "/live/x", ACME);
            rows(gateway, "");

            redis.cli("DEBUG", "RELOAD", "NOSAVE");

            assertThat(gateway.admitted(5, "/live/x", ACME)).isZero();
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(rows(gateway, "")).containsExactly("acme 50 0 false"));
            assertThat(rows(gateway, "at=2026-12-01")).isEmpty();
        }
    }

    @Test
    void aStopWhileRedisIsFrozenLeavesItsCountsAndEventsForTheNextStartWhichKnowsNoStandingUntilRedisIsBack() {
        try (EventReceiver receiver = new EventReceiver()) {
            String billed = plan(1000)
                    .replace(
                            "redis.timeout",
                            "usage.events: {every: 100ms, url: '" + receiver.url() + "'}, redis.timeout");
            receiver.answer(503);
            try (Gateway stopping = PlanGateways.start(redis, file, billed)) {
                stopping.statuses(15, "/live/x", ACME);
                redis.freeze();
                assertThat(stopping.admitted(100, "/live/x", ACME)).isEqualTo(100);
                assertThat(stopping.get("/quota", ACME).number("quotas/0/used")).isEqualTo(115);
            }
            receiver.answer(202);
            try (Gateway next = PlanGateways.start(redis, file, billed)) {
                assertThat(next.get("/quota", ACME).status()).isEqualTo(503);
                redis.thaw();

                assertThat(rows(next, "by=day")).containsExactly("acme 115 0 true");
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> receiver.sums(event -> "").equals(Map.of("", 115L)));
            }
        }
    }

    @Test
    void withNoDiskEitherTheyAreLoggedAsAnImport() {
        try (Gateway other = PlanGateways.start(redis, plan(1000));
                Gateway stopping = PlanGateways.start(
                        redis, Programs.scratchFile("file", "").resolve("usage.db"), plan(1000));
                Logs log = new Logs()) {
            stopping.statuses(5, "/live/x", ACME);
            redis.cli("CONFIG", "SET", "maxmemory", "1");
            stopping.statuses(100, "/live/x", ACME);
            stopping.context.close();
            redis.cli("CONFIG", "SET", "maxmemory", "0");
            rows(other, "");
            String csv = log.with("usage/import").get(0).split("\n", 2)[1];

            IntStream.range(0, 2).forEach(twice -> PlanGateways.importInto(other, csv));

            await().untilAsserted(() -> assertThat(rows(other, "")).containsExactly("acme 105 0 false"));
        }
    }
}
