package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RefreshTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    @Test
    void g2AnUnchangedPolicyKeepsItsBudgetsFactorPermitsAndCounts() {
        Policy policy = with(byIp("p", perHour(2)), heeding(), permits(5), quota("calls", BY_IP, 9));
        gateway.load(policy);
        gateway.serve(gateway.admit(ALICE), OK);
        gateway.admit(ALICE);
        gateway.policy("p").backOff("orders", Duration.ofSeconds(30));

        gateway.load(Policy.of("new"), policy);

        assertThat(gateway.engine.policySet()).isEqualTo(PolicySet.of(Policy.of("new"), policy));
        assertThat(gateway.policy("p").options()).isEqualTo(policy);
        assertThat(gateway.passes(ALICE, 1)).isZero();
        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(0.1);
        assertThat(gateway.inFlight("p")).isOne();
        assertThat(gateway.used("p", ALICE)).isEqualTo(2);
        assertThat(gateway.engine.quotaStatistics().get("calls").spent.sum()).isOne();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(2, 1, 0, 0));
    }

    @Test
    void g2ARequestOfTheOldEnginePaysAndReleasesInTheNewOne() {
        gateway.load(with(charging("p", perHour(1), Set.of(), null), permits(2)));
        Ticket running = gateway.admit(ALICE);

        gateway.load(with(charging("p", perHour(2), Set.of(), null), permits(1)));
        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.SHED);
        gateway.serve(running, OK);

        assertThat(gateway.admit(ALICE).findings().rate().remaining()).isOne();
    }

    @Test
    void g2APolicyThatWasRemovedComesBackFresh() {
        Policy policy = byIp("p", perHour(1));
        gateway.load(policy).passes(ALICE, 2);

        gateway.load().load(policy);

        assertThat(gateway.passes(ALICE, 1)).isOne();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 0, 0));
    }

    @Test
    void g2AReloadThatFailsChangesNothing() {
        gateway.load(with(byIp("p", perHour(9)), permits(3))).admit(ALICE);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> gateway.load(with(shared(byIp("p", perHour(1))), permits(1))));

        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void housekeepingDropsIdleKeysAndServicesThatAreGone() {
        gateway.load(with(byIp("p", perHour(9)), heeding(), permits(3)));
        gateway.admit(ALICE);
        gateway.admit(ALICE.to("gone"));
        gateway.ticker.advance(Duration.ofHours(1));

        gateway.engine.sweep();
        gateway.engine.retainServices("orders"::equals);

        ActivePolicy policy = gateway.policy("p");
        assertThat(policy.keys().liveKeys()).isZero();
        assertThat(policy.factorStates()).containsOnlyKeys("orders");
        assertThat(policy.limiterSnapshots()).containsOnlyKeys("orders");
        assertThat(policy.state().requestsByService).containsOnlyKeys("orders");
    }
}
