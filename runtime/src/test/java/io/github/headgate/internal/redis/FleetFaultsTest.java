package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.perMinute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.testing.DelayingProxy;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Instances on one real Redis whose budgets' clock is injected, through rollouts and random faults. */
class FleetFaultsTest {
    private static final int INSTANCES = 3;
    private static final int ROUNDS = 10;
    private static final int LARGEST_BURST = 30;
    private static final double FASTEST_PER_SECOND = 30 / 3600.0;
    private static final List<Policy> QUOTAS = List.of(
            byIp("p", perHour(30)),
            byIp("p", perHour(6)),
            byIp("p", new Window(48, Duration.ofDays(1), 12)),
            byIp("p", perHour(24), new Window(100, Duration.ofDays(1), 18)));

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private final RedisServer server = started.add(new RedisServer());
    private final DelayingProxy network = started.add(new DelayingProxy(server.port(), Duration.ZERO));
    private final ManualTicker ticker = new ManualTicker();
    private final List<Instance> fleet = new ArrayList<>();
    private final List<Greedy> clients = new ArrayList<>();
    private Duration elapsed = Duration.ZERO;

    /** Sends all that it can, and knows the bound of docs/redis.md since its first request. */
    private static final class Greedy {
        final Client caller;
        double bound = 2 * LARGEST_BURST;
        int admitted;

        Greedy(int number) {
            caller = Client.at("192.0.2." + number);
        }
    }

    @Test
    void g2TwoQuotasInARolloutAdmitNoMoreThanTheLargerOne() {
        List<Integer> passed = rollOut(byIp("p", perMinute(60)), byIp("p", perMinute(30)));

        assertThat(passed.get(0) + passed.get(1)).isBetween(72, 85);
    }

    @Test
    void g2AWindowAddedInARolloutHoldsOnTheNewInstance() {
        List<Integer> passed = rollOut(byIp("p", perMinute(60)), byIp("p", perMinute(60), perHour(20)));

        assertThat(passed.get(1)).isEqualTo(20);
        assertThat(passed.get(0) + passed.get(1)).isEqualTo(85);
    }

    /** One client on both for 25 seconds. */
    private List<Integer> rollOut(Policy old, Policy fresh) {
        List<Instance> both = List.of(start(old), start(fresh));
        int[] passed = new int[2];
        for (int step = 0; step <= 50; step++) {
            for (int request = 0; request < 100; request++) {
                passed[request % 2] += both.get(request % 2).passes(Client.at("192.0.2.1"), 1);
            }
            advance(Duration.ofMillis(500));
        }
        return List.of(passed[0], passed[1]);
    }

    /** Run more with {@code -Dtests.fault-seeds=50}. */
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tests.fault-seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void f3TheBoundHoldsHoweverOftenTheStoreSwitches(int seed) {
        Random random = new Random(seed * 7919L);
        Stream.generate(() -> start(QUOTAS.get(0))).limit(INSTANCES).forEach(fleet::add);
        awaitFleet();
        int switches = 0;
        for (int round = 0; round < ROUNDS; round++) {
            clients.add(new Greedy(round));
            changeQuotas(random);
            if (random.nextBoolean()) {
                sendTraffic(random);
            }
            int recoveries = recoveries();
            Runnable cure = beginFault(random);
            sendTraffic(random);
            changeQuotas(random);
            sendTraffic(random);
            cure.run();
            awaitFleet();
            switches += recoveries() - recoveries;
            sendTraffic(random);
            restartSometimes(random);
            advance(Duration.ofSeconds(random.nextInt(60)));
        }
        assertThat(switches).isGreaterThanOrEqualTo(ROUNDS);

        // Nobody is locked out: all that can have been spent drains within this time, even at the slowest quota.
        advance(Duration.ofDays(5));
        fleet.get(0).load(QUOTAS.get(0));
        assertThat(clients.stream().map(client -> fleet.get(0).passes(client.caller, 40)))
                .containsOnly(LARGEST_BURST);
    }

    private Runnable beginFault(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> fault("ACL SETUSER default -set", "ACL SETUSER default +set");
            case 1 -> fault("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0");
            // Half of the clients' keys, as when one shard of two is bad.
            case 2 ->
                fault(
                        "ACL SETUSER default resetkeys ~clock ~*{fleet}* ~headgate:v1:probe* ~*:{[0-7]*",
                        "ACL SETUSER default allkeys");
            default -> {
                setTimeout(Duration.ofMillis(10));
                network.delayBy(Duration.ofMillis(40));
                yield () -> {
                    network.delayBy(Duration.ZERO);
                    setTimeout(Instance.PATIENT);
                };
            }
        };
    }

    private Runnable fault(String command, String cure) {
        assertThat(server.cli(command.split(" ", -1))).isEqualTo("OK");
        return () -> server.cli(cure.split(" ", -1));
    }

    private void setTimeout(Duration timeout) {
        fleet.forEach(instance -> instance.configure(timeout, RedisOptions.OnFailure.LOCAL));
    }

    private void changeQuotas(Random random) {
        fleet.stream().filter(any -> random.nextBoolean()).forEach(instance -> instance.load(anyQuota(random)));
    }

    private static Policy anyQuota(Random random) {
        return QUOTAS.get(random.nextInt(QUOTAS.size()));
    }

    private void restartSometimes(Random random) {
        int choice = random.nextInt(8);
        if (choice == 0) {
            List<Integer> before =
                    fleet.stream().map(one -> one.recoveries.get()).toList();
            server.kill();
            await().until(() -> fleet.stream().noneMatch(Instance::isUp));
            server.restart();
            advance(Duration.ZERO);
            await().until(() -> IntStream.range(0, INSTANCES)
                    .allMatch(i -> fleet.get(i).recoveries.get() > before.get(i)));
            clients.forEach(client -> client.bound += LARGEST_BURST);
        } else if (choice < 3) {
            fleet.remove(random.nextInt(INSTANCES)).close();
            fleet.add(start(anyQuota(random)));
            clients.forEach(client -> client.bound += (double) LARGEST_BURST / INSTANCES);
        }
        awaitFleet();
    }

    private void sendTraffic(Random random) {
        for (Greedy client : clients) {
            List<CompletableFuture<Boolean>> requests = random.ints(45, 0, INSTANCES)
                    .mapToObj(instance -> fleet.get(instance).send(client.caller))
                    .toList();
            client.admitted +=
                    (int) requests.stream().filter(CompletableFuture::join).count();
            assertThat(client.admitted).as(client.caller.address()).isLessThanOrEqualTo((int) client.bound);
        }
    }

    private int recoveries() {
        return fleet.stream().mapToInt(instance -> instance.recoveries.get()).sum();
    }

    private void awaitFleet() {
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> fleet.stream()
                        .allMatch(instance ->
                                instance.isUp() && instance.store.status().instances() >= INSTANCES));
    }

    private Instance start(Policy policy) {
        return started.add(new Instance(
                Stores.started(new LettuceConnectionFactory("127.0.0.1", network.port())),
                ClockedRedis.script(),
                ticker,
                policy));
    }

    private void advance(Duration time) {
        ticker.advance(time);
        elapsed = elapsed.plus(time);
        server.cli("SET", "clock", Long.toString(elapsed.toNanos() / 1000));
        clients.forEach(client -> client.bound += 2 * FASTEST_PER_SECOND * time.toMillis() / 1000);
    }
}
