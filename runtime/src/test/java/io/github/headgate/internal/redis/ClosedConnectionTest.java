package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_CONSUMER;
import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.places;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.quota;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.rate.SharedRule;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.testing.DelayingProxy;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Redis is up, but closes the connection. Under {@code deny}, any call that failed would refuse its request. */
class ClosedConnectionTest {
    private static final Client CLIENT = Client.named("acme");

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private final RedisServer server = started.add(new RedisServer());
    private final DelayingProxy network = started.add(new DelayingProxy(server.port(), Duration.ZERO));
    private final LettuceConnectionFactory factory =
            Stores.started(new LettuceConnectionFactory("127.0.0.1", network.port()));

    private Instance denying(Instance instance) {
        started.add(instance).configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        return instance;
    }

    private void closeConnections() {
        server.cli("CLIENT", "KILL", "TYPE", "normal");
    }

    @Test
    void trafficGoesOnAndEachRequestIsBilledOnce() {
        Policy policy = policy(
                "p", rate(BY_IP, perHour(1_000_000)), quota("calls", BY_CONSUMER, 1_000_000, null), places(BY_IP, 50));
        Instance instance = denying(new Instance(factory, policy));

        Traffic traffic = new Traffic(instance, CLIENT);
        try (traffic) {
            for (int i = 0; i < 6; i++) {
                closeConnections();
                traffic.awaitMore();
            }
        }

        assertThat(traffic.refused).hasValue(0);
        assertThat(Stores.usedIn(server, "calls", "acme")).isEqualTo(traffic.served.get());
        assertThat(instance.recoveries).hasValue(1);
        assertThat(instance.store.status().failures()).isZero();
        await().until(() -> server.cli("KEYS", "headgate:holds-v1:*").isEmpty());
    }

    /** Redis runs the call that is sent, and closes the connection before the reply has arrived. */
    private <T> T losingTheReply(Supplier<T> send) {
        long writes = server.calls("set");
        network.delayBy(Duration.ofMinutes(1));
        T sent = send.get();
        await().pollInterval(Duration.ofMillis(5)).until(() -> server.calls("set") > writes);
        network.delayBy(Duration.ZERO);
        closeConnections();
        return sent;
    }

    @Test
    void aLostReplyWithAQuotaIsGivenAgainAndNothingCountsTwice() {
        Instance instance = denying(Instance.quiet(
                factory, policy("p", rate(BY_IP, perHour(1)), quota("calls", BY_CONSUMER, 1, null), places(BY_IP, 1))));

        assertThat(losingTheReply(() -> instance.send(CLIENT)).join()).isTrue();

        assertThat(Stores.usedIn(server, "calls", "acme")).isOne();
    }

    @Test
    void aLostReplyTakesNoSecondPlace() {
        Instance instance = denying(Instance.quiet(factory, policy("p", places(BY_IP, 1))));

        assertThat(losingTheReply(() -> instance.send(CLIENT)).join()).isTrue();
    }

    @Test
    void aLostReplyOfARateLimitIsAskedAgainButARefundIsNotRepeated() {
        Instance instance = denying(Instance.quiet(factory, byIp("p", perHour(10))));
        String key = Stores.keyOf(CLIENT);
        instance.passes(CLIENT, 3);

        assertThat(losingTheReply(() -> instance.send(CLIENT)).join()).isTrue();
        assertThat(server.cli("GET", key)).matches(".* 4\\.9\\d+");

        SharedRule rule = instance.firstRule();
        losingTheReply(() -> {
            rule.adjust(1, key.substring("headgate:v1:".length()), -2, Pricing.PLAIN);
            instance.store.flush();
            return null;
        });
        await().until(instance.store.sender::isIdle);
        assertThat(server.cli("GET", key)).matches(".* 2\\.9\\d+");
    }

    @Test
    void aResetWaitsForTheNewConnection() {
        Instance instance = denying(Instance.quiet(factory, byIp("p", perHour(10))));
        instance.passes(CLIENT, 1);
        closeConnections();

        CompletableFuture<Boolean> reset =
                instance.store.forget("p", Stores.keyOf(CLIENT).substring("headgate:v1:".length()));

        assertThat(reset.join()).isTrue();
    }

    @Test
    void aRedisThatIsGoneIsAnOutageAtOnce() {
        Instance instance = denying(Instance.quiet(factory, byIp("p", perHour(10))));
        server.kill();

        assertThat(instance.send(CLIENT))
                .succeedsWithin(Instance.PATIENT.dividedBy(2))
                .isEqualTo(false);
        assertThat(instance.isUp()).isFalse();
    }

    @Test
    void connectionsThatKeepClosingAreAnOutageAndNoStormOfConnects() {
        Instance instance = denying(Instance.quiet(factory, byIp("p", perHour(100))));
        int served = 0;
        for (int i = 0; i < 12; i++) {
            closeConnections();
            served += instance.passes(CLIENT, 1);
        }

        assertThat(served).isEqualTo(8);
        assertThat(instance.isUp()).isFalse();
    }
}
