package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_CONSUMER;
import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.dryRun;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.places;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.quota;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** What a request costs Redis when it meets every kind of limit. */
class RoundTripTest {
    private static final Client ACME = Client.named("acme");
    private static final Charge AFTERWARDS = new Charge(Set.of(200), null, null);

    private static final Policy[] EVERY_KIND = {
        policy(
                "p",
                rate(BY_CONSUMER, perHour(50)),
                new RateRule(BY_CONSUMER, List.of(perHour(50)), 1, AFTERWARDS, Duration.ZERO, Store.REDIS),
                quota("calls", BY_CONSUMER, 50, null),
                quota("successes", BY_CONSUMER, 50, AFTERWARDS),
                places(BY_CONSUMER, 5)),
        dryRun("trial", rate(BY_CONSUMER, perHour(1)), places(BY_CONSUMER, 1))
    };

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private Instance quietOn(LettuceConnectionFactory factory, Policy... policies) {
        return started.add(Instance.quiet(factory, policies));
    }

    private static long scriptsOnceIdle(Instance instance, List<RedisServer> servers) {
        await().pollDelay(Duration.ZERO).until(instance.store.sender::isIdle);
        return servers.stream().mapToLong(RedisServer::scriptCalls).sum();
    }

    private static void assertCalls(Instance instance, List<RedisServer> servers, int before, int after) {
        instance.passes(ACME, 1); // Each server has the script from now on.
        for (int i = 0; i < 3; i++) {
            long atStart = scriptsOnceIdle(instance, servers);
            Ticket ticket = instance.begin(ACME).join();
            assertThat(scriptsOnceIdle(instance, servers) - atStart).isEqualTo(before);

            assertThat(Instance.finish(ticket)).isTrue();
            assertThat(scriptsOnceIdle(instance, servers) - atStart).isEqualTo(before + after);
        }
        assertThat(instance.state.held()).isEqualTo(new EngineState.Held(0, 0, 0));
        assertThat(servers)
                .allMatch(server -> server.cli("KEYS", "headgate:holds-v1:*").isEmpty());
    }

    @Test
    void oneBeforeTheUpstreamAndOneAfterIt() {
        RedisServer server = started.add(new RedisServer());

        assertCalls(quietOn(Stores.connectionTo(server), EVERY_KIND), List.of(server), 1, 1);
        assertThat(Stores.usedIn(server, "calls", "acme")).isEqualTo(4);
        assertThat(Stores.usedIn(server, "successes", "acme")).isEqualTo(4);
    }

    @Test
    void noneAfterItIfNothingIsHeldOrCharged() {
        RedisServer server = started.add(new RedisServer());
        Policy policy = policy("p", rate(BY_IP, perHour(50)), quota("calls", BY_CONSUMER, 50, null));

        assertCalls(quietOn(Stores.connectionTo(server), policy), List.of(server), 1, 0);
    }

    /** The consumer's budgets and places share one slot, and its quotas another. */
    @Test
    void oneForEachSlotOfACluster() {
        RedisCluster cluster = started.add(RedisCluster.start());

        assertCalls(quietOn(Stores.connectionTo(cluster), EVERY_KIND), cluster.nodes(), 2, 2);
    }

    @Test
    void aClustersCallsGoOutTogether() {
        RedisCluster cluster = started.add(RedisCluster.start());
        Instance instance = quietOn(Stores.connectionTo(cluster), EVERY_KIND);
        instance.passes(ACME, 1);
        scriptsOnceIdle(instance, cluster.nodes());
        long before = instance.store.status().calls();

        cluster.nodes().forEach(RedisServer::freeze);
        CompletableFuture<Ticket> request = instance.begin(ACME);
        long sentWithNoAnswer = instance.store.status().calls() - before;
        cluster.nodes().forEach(RedisServer::thaw);

        assertThat(sentWithNoAnswer).isEqualTo(2);
        assertThat(request.join().isAdmitted()).isTrue();
        assertThat(instance.store.status().calls() - before).isEqualTo(2);
    }

    @Test
    void aRefusalByOneKindTakesNothingOfTheOthersAndSoHasNothingToUndo() {
        RedisServer server = started.add(new RedisServer());
        Policy policy = policy(
                "p", rate(BY_CONSUMER, perHour(50)), quota("calls", BY_CONSUMER, 50, null), places(BY_CONSUMER, 1));
        Instance instance = quietOn(Stores.connectionTo(server), policy);
        Instance.finish(instance.begin(ACME).join());
        scriptsOnceIdle(instance, List.of(server));
        String budget = server.cli("KEYS", "headgate:v1:p:*");
        String spent = server.cli("GET", budget);
        long now = Long.parseLong(server.cli("TIME").lines().findFirst().orElseThrow()) * 1000;
        server.cli(
                "SET",
                budget.replaceFirst(":v1:p:\\w+", ":holds-v1:" + instance.placesName()),
                "other 1 " + (now + 15_000) + ";");
        long before = server.scriptCalls();

        assertThat(instance.begin(ACME).join().reason()).isEqualTo(Reason.OVER_IN_FLIGHT);

        assertThat(scriptsOnceIdle(instance, List.of(server)) - before).isOne();
        assertThat(server.cli("GET", budget)).isEqualTo(spent);
        assertThat(Stores.usedIn(server, "calls", "acme")).isOne();
    }
}
