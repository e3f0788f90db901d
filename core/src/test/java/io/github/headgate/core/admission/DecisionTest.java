package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.priority;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.rate.MemoryStore;
import io.github.headgate.core.signal.Outcome;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Rate and concurrency limits together, whichever store keeps the budgets. */
@ParameterizedClass
@EnumSource(Store.class)
class DecisionTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final TestRequest BOB = TestRequest.from("192.0.2.2");

    private final TestGateway gateway = new TestGateway();
    private final Store store;

    DecisionTest(Store store) {
        this.store = store;
    }

    @Test
    void r6OverTheRateAndOverTheConcurrencyLimitIsLimitedAndTakesNoPermit() {
        load(byIp("p", perHour(1)).with(inFlight(1)));
        Passage running = gateway.admit(ALICE);

        assertThat(gateway.decide(ALICE)).isInstanceOf(Decision.Limited.class);
        assertThat(gateway.inFlight("p")).isOne();
        running.close();
        assertThat(gateway.decide(ALICE)).isInstanceOf(Decision.Limited.class);
        assertThat(gateway.inFlight("p")).isZero();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 2, 0, 0));
    }

    @Test
    void r6AShedRequestCostsNothing() {
        load(byIp("rate", perHour(1)), Policy.of("busy").with(inFlight(1)));
        Passage running = gateway.admit(ALICE);

        assertThat(gateway.decide(BOB)).isEqualTo(new Decision.Shed("busy", 1, List.of()));
        running.close();

        assertThat(gateway.decide(BOB)).isInstanceOf(Decision.Admitted.class);
        assertThat(gateway.policy("rate").counts()).isEqualTo(new Counts(2, 0, 0, 0));
        assertThat(gateway.policy("busy").counts()).isEqualTo(new Counts(2, 0, 1, 0));
    }

    @Test
    void c1ARequestTakesEveryPermitOrNoneAndTheFirstFullLimitIsNamed() {
        load(
                byIp("wide", perHour(9)).with(inFlight(5)),
                Policy.of("narrow").with(inFlight(2)),
                Policy.of("last").with(inFlight(2)));

        assertThat(gateway.passes(ALICE, 4)).isEqualTo(2);

        assertThat(gateway.decide(ALICE)).isEqualTo(new Decision.Shed("narrow", 2, List.of()));
        assertThat(Stream.of("wide", "narrow", "last").map(gateway::inFlight)).containsOnly(2);
    }

    @Test
    void c1EachServiceHasItsLimitAndARequestForNoneMeetsNone() {
        load(byIp("p", perHour(99)).with(inFlight(2)));

        assertThat(gateway.passes(ALICE, 5)).isEqualTo(2);
        assertThat(gateway.passes(ALICE.to("billing"), 5)).isEqualTo(2);
        assertThat(gateway.passes(ALICE.to(""), 5)).isEqualTo(5);
    }

    @Test
    void c8ADryLimitCountsWhatItWouldShedAndShedsNothing() {
        load(
                byIp("dry", perHour(9)).with(inFlight(1)).asDryRun(),
                Policy.of("roomy").with(inFlight(9)).asDryRun());
        assertThat(gateway.decide(ALICE).wouldReject()).isEmpty();

        Decision.Admitted second = (Decision.Admitted) gateway.decide(ALICE);
        second.passage().record(Outcome.SUCCESS, 1);
        second.passage().close();

        assertThat(second.wouldReject()).containsExactly("dry");
        assertThat(gateway.inFlight("dry")).isOne();
        assertThat(gateway.policy("dry").counts()).isEqualTo(new Counts(1, 0, 0, 1));
    }

    @Test
    void c8ADryLimitIsAskedAlsoWhenALiveOneSheds() {
        load(
                byIp("live", perHour(9)).with(inFlight(1)),
                Policy.of("full").with(inFlight(1)).asDryRun(),
                Policy.of("roomy").with(inFlight(9)).asDryRun());
        gateway.admit(ALICE);

        assertThat(gateway.decide(ALICE)).isEqualTo(new Decision.Shed("live", 1, List.of("full")));
        assertThat(gateway.inFlight("roomy")).isOne();
    }

    @Test
    void r9ADryPolicyOverItsRateTakesNoPermit() {
        load(byIp("dry", perHour(1)).with(inFlight(9)).asDryRun());

        assertThat(gateway.passes(ALICE, 3)).isEqualTo(3);
        assertThat(gateway.inFlight("dry")).isOne();
    }

    @Test
    void r9EveryDryPolicyThatWouldRefuseIsCountedAlsoWhenALiveOneRefuses() {
        load(
                byIp("one", perHour(1)).asDryRun(),
                byIp("live", perHour(2)),
                byIp("two", perHour(2)).asDryRun(),
                byIp("also", perHour(2)));
        gateway.passes(ALICE, 2);

        Decision.Limited limited = (Decision.Limited) gateway.decide(ALICE);

        assertThat(limited.policy()).isEqualTo("live");
        assertThat(limited.wouldReject()).containsExactly("one", "two");
        assertThat(gateway.generation.policies())
                .extracting(PolicyHandle::counts)
                .containsExactly(
                        new Counts(1, 0, 0, 2), new Counts(2, 1, 0, 0), new Counts(2, 0, 0, 1), new Counts(2, 0, 0, 0));
    }

    @Test
    void screeningRefusesAndCountsOnlyWhatIsOverARate() {
        load(byIp("p", perHour(1)).with(inFlight(1)));

        assertThat(gateway.generation.screen(gateway.select(ALICE), ALICE)).isNull();
        assertThat(gateway.passes(ALICE, 1)).isOne();
        assertThat(gateway.generation.screen(gateway.select(BOB), BOB)).isNull();
        assertThat(gateway.generation.screen(gateway.select(ALICE), ALICE).policy())
                .isEqualTo("p");
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 1, 0, 0));
    }

    @Test
    void theMostSpecificLivePriorityHolds() {
        load(
                priority("dry", Priority.CRITICAL).asDryRun(),
                byIp("p", perHour(9)).with(inFlight(1)),
                priority("batch", Priority.SHEDDABLE),
                priority("vip", Priority.CRITICAL));
        gateway.admit(ALICE);

        assertThat(gateway.decide(ALICE)).isInstanceOf(Decision.Shed.class);
        assertThat(gateway.decide(ALICE.failing("batch"))).isInstanceOf(Decision.Admitted.class);
    }

    @Test
    void fairSharesGoByTheRequestsKey() {
        load(byIp("p", perHour(99)).with(limiter(Algorithm.FIXED, 20, ReleaseOn.HEADERS, null, List.of(Selector.IP))));

        assertThat(gateway.passes(ALICE, 20)).isLessThan(20);
        assertThat(gateway.passes(BOB, 1)).isOne();
    }

    @Test
    void aFaultAfterThePermitIsTakenGivesItBack() {
        load(byIp("p", perHour(9)).with(inFlight(1)));
        Request failsOnceAdmitted = new Request() {
            @Override
            public String address() {
                if (gateway.inFlight("p") > 0) {
                    throw new IllegalStateException("No address");
                }
                return "192.0.2.1";
            }

            @Override
            public String service() {
                return "orders";
            }

            @Override
            public boolean meetsConditionsOf(Policy policy) {
                return true;
            }
        };

        assertThatThrownBy(() -> gateway.decide(failsOnceAdmitted)).hasMessageContaining("No address");
        assertThat(gateway.inFlight("p")).isZero();
    }

    private void load(Policy... policies) {
        gateway.load(Stream.of(policies)
                .map(policy -> store == Store.REDIS ? MemoryStore.shared(policy) : policy)
                .toArray(Policy[]::new));
    }
}
