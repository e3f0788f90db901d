package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_CONSUMER;
import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.places;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.quota;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster closes connections and moves slots. Under {@code deny}, any call that failed would refuse its request. */
class ClusterChangesTest {
    private static final Client CLIENT = Client.named("acme");
    private static final KeyedLimit RATE = rate(BY_IP, perHour(1_000_000));
    private static final KeyedLimit QUOTA = quota("calls", BY_CONSUMER, 1_000_000, null);

    private static RedisCluster cluster;

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    private Instance instanceWith(KeyedLimit... limits) {
        cluster.nodes().forEach(node -> node.cli("FLUSHALL"));
        Instance instance = started.add(new Instance(Stores.connectionTo(cluster), policy("p", limits)));
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        return instance;
    }

    private static void assertUnnoticed(Instance instance, Traffic traffic) {
        assertThat(traffic.refused).hasValue(0);
        assertThat(instance.store.status().problem()).isNull();
        assertThat(instance.store.status().failures()).isZero();
        assertThat(instance.recoveries).hasValue(1);
    }

    private static long billed() {
        return Stores.usedIn(cluster.ownerOf(Stores.shardOf("acme")), "calls", "acme");
    }

    @Test
    void eachNodeClosesItsConnection() {
        Instance instance = instanceWith(RATE, QUOTA);

        Traffic traffic = new Traffic(instance, CLIENT);
        try (traffic) {
            for (RedisServer node : cluster.nodes()) {
                node.cli("CLIENT", "KILL", "TYPE", "normal");
                traffic.awaitMore();
            }
        }

        assertUnnoticed(instance, traffic);
        assertThat(billed()).isEqualTo(traffic.served.get());
    }

    @Test
    void theHeartbeatGoesOnWhileItsSlotIsHalfMoved() {
        Instance instance = instanceWith(RATE);
        String instances = "headgate:v1:{fleet}:instances";
        RedisCluster.SlotMove move = cluster.beginMove(instances);
        move.carry(List.of(instances));

        Traffic traffic = new Traffic(instance, CLIENT);
        try (traffic) {
            started.add(new Instance(Stores.connectionTo(cluster)))
                    .store
                    .announceBackoff("p", "s", Duration.ofHours(1));
            await().until(() -> move.target().cli("KEYS", "*{fleet}:notices").contains("notices"));
            await().until(() -> instance.store.status().instances() == 2);
            move.finish();
            traffic.awaitMore();
        }

        assertUnnoticed(instance, traffic);
    }

    /** The place's key comes and goes, and so is often absent beside the budget. */
    @Test
    void aBudgetAndAPlaceAreServedAtEachStepOfTheirMove() {
        Instance instance = instanceWith(RATE, places(BY_IP, 50));
        String budget = Stores.keyOf(CLIENT);

        Traffic traffic = new Traffic(instance, CLIENT);
        try (traffic) {
            RedisCluster.SlotMove move = cluster.beginMove(budget);
            traffic.awaitMore();
            move.carry(List.of(budget));
            traffic.awaitMore();
            move.finish();
            traffic.awaitMore();
        }

        assertUnnoticed(instance, traffic);
    }

    @Test
    void aQuotaWaitsForItsKeysToArriveAndIsBilledOnce() {
        Instance instance = instanceWith(QUOTA);
        String latest = Stores.shardOf("acme") + "latest";

        Traffic traffic = new Traffic(instance, CLIENT);
        try (traffic) {
            RedisCluster.SlotMove move = cluster.beginMove(latest);
            traffic.awaitMore();
            move.carry(List.of(latest));
            move.finish();
            traffic.awaitMore();
        }

        assertUnnoticed(instance, traffic);
        assertThat(billed()).isEqualTo(traffic.served.get());
    }

    @Test
    void aQuotaWhoseKeysStayApartFailsAloneAndBeginsNoOutage() {
        Instance instance = instanceWith(QUOTA);
        String latest = Stores.shardOf("acme") + "latest";
        instance.passes(CLIENT, 1);
        RedisCluster.SlotMove move = cluster.beginMove(latest);
        move.carry(List.of(latest));
        instance.configure(Duration.ofMillis(600), RedisOptions.OnFailure.DENY);

        var stuck = Stream.generate(() -> instance.send(CLIENT)).limit(20).toList();
        assertThat(instance.passes(Client.named("other"), 5)).isEqualTo(5);
        assertThat(stuck).noneMatch(request -> request.join());
        move.finish();

        assertThat(instance.passes(CLIENT, 1)).isOne();
        assertThat(instance.recoveries).hasValue(1);
        assertThat(billed()).isEqualTo(2);
    }
}
