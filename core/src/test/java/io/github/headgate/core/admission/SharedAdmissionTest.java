package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.policy.AdaptiveOptions.OriginSignal.RETRY_AFTER;
import static io.github.headgate.core.rate.MemoryStore.shared;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What becomes of permits while the shared store is asked. */
class SharedAdmissionTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    @Test
    void thePermitIsHeldDuringTheRoundTripAndGivenBackIfTheStoreRefuses() {
        gateway.load(Policy.of("busy").with(inFlight(1)), shared(byIp("p", perHour(1))));
        gateway.admit(ALICE).close();
        gateway.policy("p").budgets().dropMirrors();
        gateway.store.slow = true;

        CompletableFuture<Decision> pending = gateway.send(ALICE);
        assertThat(gateway.inFlight("busy")).isOne();
        gateway.store.answerNext();

        assertThat(pending.join()).isInstanceOf(Decision.Limited.class);
        assertThat(gateway.inFlight("busy")).isZero();
    }

    @Test
    void f3ADeniedRequestHoldsNoPermitAndCountsAsShed() {
        gateway.load(shared(byIp("p", perHour(9))).with(inFlight(1)));
        gateway.store.onFailure = RedisOptions.OnFailure.DENY;
        gateway.store.silent = true;

        assertThat(gateway.decide(ALICE)).isEqualTo(new Decision.Unavailable("p", List.of()));
        assertThat(gateway.inFlight("p")).isZero();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(0, 0, 1, 0));
    }

    @Test
    void f3AfterATimeoutTheRequestHoldsOnePermit() {
        gateway.load(shared(byIp("p", perHour(9))).with(inFlight(2)));
        gateway.store.silent = true;

        assertThat(gateway.passes(ALICE, 3)).isEqualTo(2);
        assertThat(gateway.inFlight("p")).isEqualTo(2);
    }

    @Test
    void onlySharedPoliciesPassABackoffOnAndNeverBeyondTheirMaximum() {
        gateway.load(
                shared(byIp("fleet", perHour(9))).with(heeding(RETRY_AFTER)),
                byIp("own", perHour(9)).with(heeding(RETRY_AFTER)));
        Passage passage = gateway.admit(ALICE);

        passage.backOff(RETRY_AFTER, Duration.ofSeconds(30));
        passage.backOff(RETRY_AFTER, Duration.ofDays(1));

        assertThat(gateway.store.announcements)
                .containsExactly("backoff fleet orders PT30S", "backoff fleet orders PT1M");
    }

    @Test
    void aBackoffFromAnotherInstanceIsHeededAndNotEchoed() {
        gateway.load(shared(byIp("p", perHour(9))).with(heeding(RETRY_AFTER)));

        gateway.policy("p").backOff("orders", Duration.ofSeconds(30));

        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(0.1);
        assertThat(gateway.store.announcements).isEmpty();
    }
}
