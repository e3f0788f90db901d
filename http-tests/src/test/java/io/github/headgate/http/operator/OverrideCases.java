package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.act;
import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Bans, boosts, pins and resets, which work alike in memory and on Redis. */
@ExtendWith(BlockingCallCheck.class)
abstract class OverrideCases {

    private static final AtomicInteger CLIENTS = new AtomicInteger();

    /** Each test has its own, since overrides and Redis's budgets outlive a reload. */
    private final int client = CLIENTS.incrementAndGet();

    private final String address = "10." + client + ".0.7";
    private final String consumer = "client-" + client;
    private final String[] key = {"X-API-Key", consumer + "-key"};

    abstract Gateway gateway();

    @BeforeEach
    void reset() {
        Upstreams.reset();
        Time.pass(Duration.ofDays(31));
    }

    private void run(String body) {
        gateway().run(policy(body, "consumers." + consumer + ".api-keys: [" + key[1] + "]"));
    }

    private Reply done(String action, String fields) {
        Reply reply =
                act(gateway(), action, "{" + fields.replace("ADDRESS", address).replace("CONSUMER", consumer) + "}");
        assertThat(reply.json("changed")).as(reply.body()).isEqualTo(true);
        return reply;
    }

    @Test
    void aBannedAddressGets403EverywhereButOnTheActuatorUntilItsTimeIsUp() {
        gateway().run("");
        done("overrides/ban", "'address': 'ADDRESS/16', 'duration': '2 Hours', 'reason': 'scraping'");

        Reply refusal = gateway().get("/a", fromAddress(address));
        assertThat(refusal.status()).isEqualTo(403);
        assertThat(refusal.header("Retry-After")).isEqualTo("7200");
        assertThat(refusal.body()).contains("banned").doesNotContain("scraping");
        assertThat(gateway()
                        .get("/nowhere", fromAddress("10." + client + ".255.1"))
                        .status())
                .isEqualTo(403);
        assertThat(gateway()
                        .get("/a", "Content-Type", "application/grpc", "X-Forwarded-For", address)
                        .header("grpc-status"))
                .isEqualTo("7");
        assertThat(gateway().get("/actuator/health", fromAddress(address)).status())
                .isEqualTo(200);
        assertThat(gateway().get("/a", fromAddress("11." + client + ".0.7")).status())
                .isEqualTo(200);
        Reply report = gateway().endpoint("/reports/overrides");
        assertThat(Stream.of("kind", "address", "operator", "reason", "until")
                        .map(field -> report.json("overrides/0/" + field)))
                .containsExactly("ban", "10." + client + ".0.0/16", "an operator", "scraping", "2030-01-01T02:00:00Z");
        Time.pass(Duration.ofHours(2));
        assertThat(gateway().get("/a", fromAddress(address)).status()).isEqualTo(200);
        assertThat(gateway().endpoint("/reports/overrides").each("overrides", "kind"))
                .isEmpty();
    }

    @Test
    void aBannedConsumerIsRefusedWithNoPolicyAcrossReloadsAndSpendsNothing() {
        run(limit("consumer", 1, "1d"));
        done("overrides/ban", "'consumer': 'CONSUMER', 'duration': '30d', 'reason': 'unpaid'");
        assertThat(gateway().statuses(2, "/a", key)).containsOnly(403);
        gateway().run("headgate.consumers." + consumer + ".api-keys: [" + key[1] + "]");
        assertThat(List.of(
                        gateway().get("/b", key).status(),
                        gateway().get("/nowhere", key).status(),
                        gateway().get("/b").status()))
                .containsExactly(403, 403, 200);

        run(limit("consumer", 1, "1d"));
        done("overrides/ban", "'consumer': 'CONSUMER', 'duration': '0s'");

        assertThat(gateway().statuses(2, "/a", key)).containsExactly(200, 429);
    }

    @Test
    void anIpv6AddressStandsForItsNetwork() {
        gateway().run("");
        done("overrides/ban", "'address': '2001:DB8:" + client + "::1', 'duration': '1h', 'reason': 'x'");

        assertThat(gateway()
                        .get("/a", fromAddress("2001:db8:" + client + "::ffff"))
                        .status())
                .isEqualTo(403);
        assertThat(gateway()
                        .get("/a", fromAddress("2001:db8:" + client + ":1::1"))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aBoostHelpsAThrottledClientAtOnceAndByExactlyItsFactor() {
        run(limit("ip", 5, "1d"));
        assertThat(gateway().admitted(6, "/a", fromAddress(address))).isEqualTo(5);

        done("overrides/boost", "'address': 'ADDRESS', 'factor': 3, 'duration': '1h', 'reason': 'a launch'");
        assertThat(gateway().get("/a", fromAddress(address)).header("X-RateLimit-Limit"))
                .isEqualTo("15");
        done("overrides/boost", "'address': 'ADDRESS', 'factor': 3, 'duration': '2h', 'reason': 'extended'");

        assertThat(gateway().admitted(12, "/a", fromAddress(address))).isEqualTo(9);
        assertThat(gateway().admitted(6, "/a", fromAddress(address + "0"))).isEqualTo(5);
        done("overrides/boost", "'address': 'ADDRESS', 'duration': '0s'");
        assertThat(gateway().get("/a", fromAddress(address)).header("X-RateLimit-Limit"))
                .isEqualTo("5");
    }

    @Test
    void aBoostUnderOneSlowsAClientAndLeavesNoDebt() {
        run(limit("consumer", 1000, "30d"));
        done("overrides/boost", "'consumer': 'CONSUMER', 'factor': 0.002, 'duration': '1h', 'reason': 'a loop'");
        assertThat(gateway().admitted(4, "/a", key)).isEqualTo(2);

        done("overrides/boost", "'consumer': 'CONSUMER', 'duration': '0s'");

        assertThat(gateway().get("/a", key).header("X-RateLimit-Remaining")).isEqualTo("997");
    }

    @Test
    void aBoostRaisesTheClientsPlacesInFlightButNoBudgetThatOthersShare() {
        run("in-flight: [{selectors: [consumer], limit: 1}], " + limit("route", 3, "1d"));
        done("overrides/boost", "'consumer': 'CONSUMER', 'factor': 2, 'duration': '1h', 'reason': 'a backfill'");
        List<CompletableFuture<Reply>> held = Stream.generate(
                        () -> Gateway.begin(gateway().request("/live/hold", key)))
                .limit(2)
                .toList();
        Upstreams.awaitHeld(2);

        assertThat(gateway().get("/live/ok", key).body()).contains("in flight");
        assertThat(gateway()
                        .endpoint("/reports/explain?path=/live/ok&consumer=" + consumer)
                        .json("outcome/sentence")
                        .toString())
                .contains("in flight");
        Upstreams.release();
        assertThat(held).map(reply -> reply.join().header("X-RateLimit-Limit")).containsOnly("3");
    }

    @Test
    void aLowPinShrinksTheQuotaAndLeavesNoDebt() {
        run(limit("ip", 1000, "30d"));
        done("p/pin", "'factor': 0.0001");
        assertThat(gateway().statuses(2, "/a", fromAddress(address))).containsExactly(200, 429);

        done("p/pin", "'duration': '0s'");

        assertThat(gateway().endpoint("/reports/explain?address=" + address).json("policies/0/keys/0/remaining"))
                .isEqualTo(999);
        assertThat(gateway().get("/a", fromAddress(address)).header("X-RateLimit-Remaining"))
                .isEqualTo("998");
    }

    @Test
    void resetTakesWhatExplainTakesAndCanBeUndoneOnce() {
        run(limit("'header:X-Tenant', route", 3, "1d")
                + ", quotas: [{name: calls, selectors: ['header:X-Tenant'], limit: 9, per: year}]");
        String[] tenant = {"X-Tenant", consumer};
        gateway().statuses(3, "/a", tenant);
        IntStream.range(0, 40)
                .forEach(other -> gateway().statuses(other < 32 ? 4 : 1, "/a", "X-Tenant", consumer + "." + other));

        Reply reset = done("p/reset", "'headers': 'X-Tenant=CONSUMER'");

        assertThat(reset.json("reset")).isEqualTo(2);
        assertThat(gateway().get("/a", tenant).header("X-Quota-Remaining")).isEqualTo("8");
        done("p/reset", "'undo': '" + reset.json("undo") + "'");
        assertThat(act(gateway(), "p/reset", "{'undo': '" + reset.json("undo") + "'}")
                        .json("changed"))
                .isEqualTo(false);
        assertThat(gateway().get("/a", tenant).status()).isEqualTo(429);
        assertThat(gateway().get("/b", tenant).header("X-Quota-Remaining")).isEqualTo("4");
    }
}
