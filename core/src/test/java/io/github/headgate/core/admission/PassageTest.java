package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.policy.AdaptiveOptions.OriginSignal.RATE_LIMIT;
import static io.github.headgate.core.policy.AdaptiveOptions.OriginSignal.RETRY_AFTER;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PassageTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    @Test
    void aPassageAsksOnlyForWhatItsPoliciesNeed() {
        assertThat(needsOf(byIp("p", perHour(9)))).containsExactly(false, false, false);
        assertThat(needsOf(byIp("p", perHour(9)).with(heeding()))).containsExactly(true, false, false);
        assertThat(needsOf(Policy.of("p").with(inFlight(1)))).containsExactly(true, true, false);
        assertThat(needsOf(charging("p", perHour(9), Set.of(), null))).containsExactly(false, false, true);
    }

    private List<Boolean> needsOf(Policy policy) {
        gateway.load(Policy.of("plain"), policy);
        Passage passage = gateway.admit(ALICE);
        return List.of(passage.wantsOutcomes(), passage.holdsPermits(), passage.owesCharges());
    }

    @Test
    void c2APermitGoesBackOnceAtTheHeadersOrAtTheEnd() {
        gateway.load(
                Policy.of("headers").with(inFlight(9)),
                Policy.of("body").with(limiter(Algorithm.FIXED, 9, ReleaseOn.BODY, null, List.of())));
        gateway.admit(ALICE);
        Passage passage = gateway.admit(ALICE);

        passage.headersArrived();
        assertThat(Stream.of("headers", "body").map(gateway::inFlight)).containsExactly(1, 2);
        passage.close();
        passage.close();
        assertThat(Stream.of("headers", "body").map(gateway::inFlight)).containsExactly(1, 1);
    }

    @Test
    void anOutcomeReachesTheFactorAndTheLimiterOfItsServiceOnly() {
        gateway.load(byIp("p", perHour(99))
                .with(heeding())
                .with(limiter(Algorithm.AIMD, 8, ReleaseOn.HEADERS, null, List.of())));
        Passage passage = gateway.admit(ALICE);

        for (int attempt = 0; attempt < 2; attempt++) {
            gateway.ticker.advance(Duration.ofSeconds(1));
            passage.record(Outcome.ERROR, 1000);
        }

        PolicyHandle policy = gateway.policy("p");
        assertThat(policy.factorFor("orders")).isCloseTo(0.95 * 0.95, within(1e-9));
        assertThat(policy.limiter("orders").limit()).isEqualTo(4);
        assertThat(policy.factorFor("billing")).isOne();
        assertThat(policy.limiter("billing").limit()).isEqualTo(8);
    }

    @Test
    void a5OnlyPoliciesThatHeedASignalBackOffAndTheirQuotaShrinks() {
        gateway.load(
                byIp("deaf", perHour(31)).with(heeding()),
                byIp("p", perHour(31)).with(heeding(RETRY_AFTER)),
                Policy.of("plain"));
        Passage passage = gateway.admit(ALICE);
        assertThat(passage.heeds(RETRY_AFTER)).isTrue();
        assertThat(passage.heeds(RATE_LIMIT)).isFalse();

        passage.backOff(RETRY_AFTER, Duration.ofSeconds(30));

        assertThat(gateway.policy("deaf").factorFor("orders")).isOne();
        assertThat(gateway.passes(ALICE, 30)).isEqualTo(3);
    }

    @Test
    void r14ChargesAreSpentOnce() {
        gateway.load(charging("p", perHour(10), Set.of(), "x-cost"));
        Passage passage = gateway.admit(ALICE);

        assertThat(passage.settle(receipt(200, 4L)).remaining()).isEqualTo(6);
        assertThat(passage.settle(receipt(200, 4L))).isEqualTo(Evaluation.Admitted.UNLIMITED);
        assertThat(gateway.admit(ALICE).settle(receipt(200, 1L)).remaining()).isEqualTo(5);
    }

    @Test
    void r9ADryPolicyIsNotChargedForARequestThatItWouldHaveRefused() {
        gateway.load(charging("dry", perHour(1), Set.of(), null).asDryRun());
        for (int i = 0; i < 3; i++) {
            assertThat(gateway.admit(ALICE).settle(receipt(200, null)).quota()).isNull();
        }
        assertThat(gateway.decide(ALICE).wouldReject()).containsExactly("dry");

        gateway.ticker.advance(Duration.ofHours(1));

        assertThat(gateway.decide(ALICE).wouldReject()).isEmpty();
    }
}
