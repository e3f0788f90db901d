package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class GenerationTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    @Test
    void g2AnUnchangedPolicyKeepsItsBudgetsFactorPermitsAndCounts() {
        Policy policy = byIp("p", perHour(2)).with(heeding()).with(inFlight(5));
        gateway.load(policy);
        assertThat(gateway.generation.number()).isOne();
        gateway.passes(ALICE, 2);
        gateway.policy("p").backOff("orders", Duration.ofSeconds(30));

        gateway.load(Policy.of("new"), policy);

        assertThat(gateway.generation.number()).isEqualTo(2);
        assertThat(gateway.generation.policySet()).isEqualTo(PolicySet.of(Policy.of("new"), policy));
        assertThat(gateway.policy("p").policy()).isEqualTo(policy);
        assertThat(gateway.passes(ALICE, 1)).isZero();
        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(0.1);
        assertThat(gateway.inFlight("p")).isEqualTo(2);
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(2, 1, 0, 0));
    }

    @Test
    void g2ARequestOfTheOldGenerationPaysAndReleasesInTheNewOne() {
        gateway.load(charging("p", perHour(1), Set.of(), null).with(inFlight(2)));
        Passage running = gateway.admit(ALICE);
        gateway.load(charging("p", perHour(2), Set.of(), null).with(inFlight(1)));
        assertThat(gateway.decide(ALICE)).isInstanceOf(Decision.Shed.class);

        running.settle(receipt(200, null));
        running.close();

        assertThat(((Decision.Admitted) gateway.decide(ALICE)).budget().remaining())
                .isOne();
    }

    @Test
    void g2APolicyThatWasRemovedComesBackFresh() {
        Policy policy = byIp("p", perHour(1));
        gateway.load(policy);
        gateway.passes(ALICE, 2);
        gateway.load();

        gateway.load(policy);

        assertThat(gateway.passes(ALICE, 1)).isOne();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 0, 0));
    }

    @Test
    void g2AReloadThatFailsChangesNothing() {
        gateway.load(byIp("p", perHour(9)).with(inFlight(3)));
        gateway.admit(ALICE);
        PolicySet needsAStore = PolicySet.of(shared(byIp("p", perHour(1))).with(inFlight(1)));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Generation.compile(needsAStore, gateway.ticker, gateway.generation));

        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void housekeepingDropsIdleKeysAndServicesThatAreGone() {
        gateway.load(byIp("p", perHour(9)).with(heeding()).with(inFlight(3)));
        gateway.admit(ALICE);
        gateway.admit(ALICE.to("gone"));
        gateway.ticker.advance(Duration.ofHours(1));

        gateway.generation.sweep();
        gateway.generation.retainServices("orders"::equals);

        Snapshot snapshot = gateway.policy("p").snapshot();
        assertThat(snapshot.liveKeys()).isZero();
        assertThat(snapshot.factors()).containsOnlyKeys("orders");
        assertThat(snapshot.limiters()).containsOnlyKeys("orders");
    }
}
