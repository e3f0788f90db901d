package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.capacity.ModelGateway.Traffic;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.concurrency.Limits;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Before ten workers, which serve 500 calls of 20 ms a second. */
class CapacityLawTest {
    private static final AdaptiveConcurrencyLimitOptions DEFAULTS =
            AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY);

    private ModelGateway gateway = new ModelGateway(DEFAULTS);

    @Test
    void limitsOnlyWhileThereIsOverload() {
        gateway.run(10, anyone(1, 300, 20));
        assertThat(snapshot().limiting()).isFalse();
        assertThat(snapshot().limit()).isEqualTo(DEFAULTS.maxLimit());
        assertThat(gateway.refusedByClient).isEmpty();

        gateway.run(30, anyone(1, 1500, 20));
        assertThat(snapshot().limit()).isBetween(9, 22);
        assertThat(snapshot().shedding()).isTrue();
        assertThat(snapshot().maxWaitNanos()).isBetween(1L, ModelGateway.TIMEOUT);
        assertThat(snapshot().groups()).singleElement().satisfies(group -> {
            assertThat(group.label().get()).isEqualTo("shop GET #00000001");
            assertThat(group.reason()).matches("its latest answers took .* ms, and .* ms with no queue");
        });

        gateway.run(30, anyone(1, 100, 20));
        assertThat(snapshot().limiting()).isFalse();
        assertThat(snapshot().groups()).isEmpty();
    }

    @Test
    void seesOverloadThatIsSpreadOverManyEndpoints() {
        gateway.run(20, spread(100, 3));
        gateway.run(20, spread(100, 15));
        assertThat(snapshot().shedding()).isTrue();
        assertThat(snapshot().inFlight()).isLessThan(100);
    }

    @Test
    void refusalsFallOnTheSameUsersForAWhile() {
        Traffic users = new Traffic(1, () -> gateway.random.nextInt(200), 1000, 20);
        gateway.run(5, anyone(1, 300, 20));
        gateway.run(15, users);
        gateway.sentByClient.clear();
        gateway.refusedByClient.clear();
        gateway.run(10, users);

        // Half of all calls are refused, so by chance no user would be near either end.
        List<Double> refused = gateway.sentByClient.entrySet().stream()
                .map(user -> gateway.refusedByClient.getOrDefault(user.getKey(), 0) / (double) user.getValue())
                .toList();
        assertThat(refused.stream().filter(share -> share < 0.2)).hasSizeGreaterThan(30);
        assertThat(refused.stream().filter(share -> share > 0.75)).hasSizeGreaterThan(30);
    }

    @Test
    void aClientThatFloodsIsNamedAndLimitsOnlyItself() {
        gateway.run(10, anyone(1, 100, 20));
        gateway.run(10, anyone(1, 100, 20), new Traffic(1, () -> 7, 2000, 20));
        gateway.refusedByClient.clear();
        gateway.run(10, anyone(1, 100, 20), new Traffic(1, () -> 7, 2000, 20));
        assertThat(gateway.refusedByClient).containsOnlyKeys(7L);
        assertThat(labels()).contains("client 7");
    }

    @Test
    void aClientWhoseCallsHangIsNamedAndKeepsAFewPlaces() {
        gateway.run(10, anyone(1, 100, 20));
        gateway.run(30, anyone(1, 100, 20), new Traffic(1, () -> 7, 300, 0));
        assertThat(gateway.refusedByClient).containsOnlyKeys(7L);
        assertThat(labels()).contains("client 7");
        assertThat(snapshot().inFlight()).isLessThan(20);
    }

    @Test
    void anEndpointThatHangsIsNamedAndIsFreedByItsFirstSuccess() {
        Traffic healthy = new Traffic(1, () -> 7, 100, 20);
        gateway.run(10, healthy, anyone(2, 50, 20));
        gateway.run(30, healthy, anyone(2, 50, 0));
        assertThat(gateway.refusedByClient).isNotEmpty().doesNotContainKey(7L);
        assertThat(labels()).containsExactly("shop GET #00000002");

        gateway.run(10, healthy, anyone(2, 50, 20));
        gateway.refusedByClient.clear();
        gateway.run(10, healthy, anyone(2, 50, 20));
        assertThat(gateway.refusedByClient).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "40, 100"})
    void theLimitStaysInItsBounds(int min, int max) {
        gateway = new ModelGateway(options(Math.max(min, Math.min(max, 20)), min, max));
        gateway.run(5, anyone(1, 100, 20));
        for (int second = 0; second < 30; second++) {
            gateway.run(1, anyone(1, 1500, 20));
            assertThat(snapshot().limit()).isBetween(min, max);
            assertThat(snapshot().inFlight()).isBetween(second > 2 ? min : 0, max);
        }
    }

    @Test
    void aStatedInitialLimitHoldsFromTheStartAndThenGrows() {
        gateway = new ModelGateway(options(3, 1, 1000));
        List<HeldPermit> first = Stream.generate(() -> gateway.limiter.tryAcquire(Call.of(Priority.NORMAL, 0)))
                .limit(10)
                .filter(Objects::nonNull)
                .toList();
        assertThat(first).hasSize(3);
        first.forEach(HeldPermit::release);
        gateway.run(10, anyone(1, 400, 20));
        assertThat(snapshot().limit()).isGreaterThanOrEqualTo(10);
    }

    @Test
    void aSlowStartPassesTwentyCallsAndThreeMoreForEachAnswer() {
        List<HeldPermit> first = acquireAll();
        assertThat(first).hasSize(20);
        assertThat(snapshot().reason()).isEqualTo("starting slowly, until answers come");

        first.get(0).record(Outcome.SUCCESS, ModelGateway.MILLI);

        assertThat(acquireAll()).hasSize(3);
    }

    @Test
    void aSlowStartWidensInSilence() {
        acquireAll();

        gateway.run(2);

        assertThat(acquireAll()).hasSize(60);
    }

    @Test
    void aSlowStartRefusesNoCallThatCannotWait() {
        assertThat(Stream.generate(() -> gateway.limiter.tryAcquire(Call.of(Priority.NORMAL, 0)))
                        .limit(1000))
                .doesNotContainNull();
    }

    @Test
    void aStartUnderOverloadKeepsTheQueueAtTheGateway() {
        for (int second = 0; second < 5; second++) {
            gateway.run(1, anyone(1, 1500, 20));
            assertThat(snapshot().inFlight()).isLessThan(60);
        }
    }

    @Test
    void withNoTimeoutAnUpstreamThatHangsForGoodIsLimitedAndItsRecoveryIsFound() {
        gateway.timeout = 0;
        gateway.run(10, anyone(1, 200, 20));

        gateway.run(30, anyone(1, 200, 0));
        assertThat(snapshot().inFlight()).isLessThan(200);
        assertThat(snapshot().reason()).isEqualTo("calls are piling up at the upstream");

        gateway.run(30, anyone(1, 200, 20));
        gateway.refusedByClient.clear();
        gateway.run(10, anyone(1, 200, 20));
        assertThat(gateway.refusedByClient).isEmpty();
        assertThat(snapshot().waiting()).isZero();
    }

    @Test
    void theLimitIsLiftedEvenIfItsEndpointIsNeverCalledAgain() {
        gateway.run(10, anyone(1, 100, 20));
        for (int second = 0; !snapshot().limiting(); second++) {
            assertThat(second).isLessThan(100);
            gateway.limiter.tryAcquire(gateway.call(1, 1));
            gateway.run(1);
        }

        gateway.run(30, anyone(2, 10, 20));

        assertThat(snapshot().limiting()).isFalse();
    }

    @Test
    void aRequestThatHasHadItsWaitIsNotRefusedByASlowStart() {
        acquireAll();
        assertThat(gateway.limiter.tryAcquire(gateway.call(1, 1).withoutWait())).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({"1500, 6, 9", "0, 70, 80"})
    void theLimitIsLiftedAfterOneAndAHalfPatiencesOrFifteenIfCallsWereLost(double surge, int held, int lifted) {
        gateway.run(10, anyone(1, 100, 20));
        gateway.run(surge > 0 ? 2 : 6, surge > 0 ? anyone(1, surge, 20) : anyone(1, 100, 0));
        while (snapshot().waiting() > 0) {
            gateway.run(1);
        }
        gateway.run(held, anyone(1, 5, 20));
        assertThat(snapshot().limiting()).isTrue();
        gateway.run(lifted - held, anyone(1, 5, 20));
        assertThat(snapshot().limiting()).isFalse();
    }

    @Test
    void cheapCallsPassAFloodOfDearOnes() {
        Traffic cheap = new Traffic(1, () -> gateway.random.nextInt(100), 100, 5);
        gateway.run(10, cheap, anyone(2, 5, 300));
        gateway.run(30, cheap, anyone(2, 150, 300));

        assertThat(gateway.refusedByClient).hasSizeGreaterThan(1000);
        assertThat(LongStream.range(0, 100)
                        .map(client -> gateway.refusedByClient.getOrDefault(client, 0))
                        .sum())
                .isLessThan(90);
    }

    @ParameterizedTest
    @CsvSource({"100, 8", "1500, 1"})
    void anEndpointThatHangsHasEightTrialsOrATenthOfTheLimitWhileOthersWait(double others, int trials) {
        gateway.run(10, anyone(1, 100, 20), anyone(2, 50, 20));
        gateway.run(20, anyone(1, 100, 20), anyone(2, 50, 0));
        gateway.run(20, anyone(1, others, 20), anyone(2, 50, 0));

        assertThat(snapshot().groups())
                .filteredOn(group -> group.label().get().endsWith("2"))
                .singleElement()
                .satisfies(group -> assertThat(group.inFlight()).isBetween(trials, Math.max(trials, 3)));
    }

    @Test
    void anUpstreamThatComesBackFromAHangIsFoundLongBeforeItsCallsTimeOut() {
        gateway.run(10, anyone(1, 200, 20));
        gateway.run(2, anyone(1, 200, 0));
        assertThat(snapshot().limit()).isEqualTo(3);

        gateway.run(2, anyone(1, 200, 20));

        assertThat(snapshot().limit()).isGreaterThanOrEqualTo(8);
    }

    private List<HeldPermit> acquireAll() {
        return Stream.generate(() -> gateway.limiter.tryAcquire(gateway.call(1, 1)))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    @Test
    void newBoundsKeepWhatWasLearned() {
        gateway.run(5, anyone(1, 300, 20));
        gateway.run(10, anyone(1, 1500, 20));
        int learned = snapshot().limit();
        gateway.limiter.reconfigure(options(20, 2, 500));
        assertThat(snapshot().limit()).isEqualTo(learned);
    }

    @Test
    void madeUpEndpointsTakeBoundedMemoryAndGiveWayToNewOnes() {
        EndpointLoads loads = new EndpointLoads();
        for (long id = 1; id < 10_000; id++) {
            loads.of(new Endpoint(id, "shop", "GET"), 0);
        }
        assertThat(loads.all()).hasSizeLessThanOrEqualTo(EndpointLoads.MOST + 1);
        Endpoint later = new Endpoint(-1, "shop", "GET");
        assertThat(loads.of(later, 60_000 * ModelGateway.MILLI).endpoint).isEqualTo(later);
    }

    private Traffic anyone(long endpoint, double perSecond, double millis) {
        return new Traffic(endpoint, () -> gateway.random.nextLong(), perSecond, millis);
    }

    private Traffic[] spread(int endpoints, double perSecond) {
        return LongStream.rangeClosed(1, endpoints)
                .mapToObj(endpoint -> anyone(endpoint, perSecond, 20))
                .toArray(Traffic[]::new);
    }

    private LimiterSnapshot snapshot() {
        return gateway.limiter.snapshot();
    }

    private List<String> labels() {
        return snapshot().groups().stream().map(group -> group.label().get()).toList();
    }

    private static AdaptiveConcurrencyLimitOptions options(int initial, int min, int max) {
        return Limits.bounded(Algorithm.CAPACITY, initial, min, max);
    }
}
