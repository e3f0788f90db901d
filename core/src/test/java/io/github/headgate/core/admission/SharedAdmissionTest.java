package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.internal.policy.AdaptiveOptions.OriginSignal.RETRY_AFTER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.tokens;
import static io.github.headgate.core.rate.Rules.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.rate.MemoryStore;
import io.github.headgate.core.rate.Rules;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What becomes of a request and its permits while the shared store is asked. */
class SharedAdmissionTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final MemoryStore store = new MemoryStore();
    private final TestGateway gateway = new TestGateway(store);

    @Test
    void aSharedRuleIsDecidedWhenTheStoreAnswersAndAtOnceIfItHas() {
        gateway.load(shared(byIp("p", perHour(9))));
        assertThat(gateway.engine.admit(ALICE).pending()).isNull();
        store.slow = true;

        Ticket ticket = gateway.engine.admit(ALICE);
        assertThat(ticket.pending()).isNotDone();
        store.answerNext();

        assertThat(ticket.pending()).isCompleted();
        assertThat(ticket.isAdmitted()).isTrue();
    }

    @Test
    void aLateAnswerDoesNotMakeAnInstanceForgetWhatItHasLearnedSince() {
        gateway.load(shared(policy("p", Policies.quota("calls", Rules.BY_IP, 5))));
        store.slow = true;
        gateway.engine.admit(ALICE);
        store.loseNext();
        store.slow = false;
        assertThat(gateway.passes(ALICE, 2)).isEqualTo(2);

        store.reachable = false;
        store.answerLate();

        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void thePermitIsHeldDuringTheRoundTripAndGivenBackIfTheStoreRefuses() {
        gateway.load(policy("busy", permits(1)), shared(byIp("p", perHour(1))))
                .admit(ALICE)
                .end();
        gateway.policy("p").keys().dropMirrors();
        store.slow = true;

        Ticket ticket = gateway.engine.admit(ALICE);
        assertThat(gateway.inFlight("busy")).isOne();
        store.answerNext();

        assertThat(ticket.reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(gateway.inFlight("busy")).isZero();
    }

    @Test
    void f3ADeniedRequestHoldsNoPermitAndCountsAsShed() {
        gateway.load(with(shared(byIp("p", perHour(9))), permits(1)));
        store.onFailure = RedisOptions.OnFailure.DENY;
        store.silent = true;

        assertThat(gateway.refusal(ALICE)).isEqualTo(OnEachStore.rejection(Reason.STORE_UNREACHABLE, "p", 0, 1));
        assertThat(gateway.inFlight("p")).isZero();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(0, 0, 1, 0));
    }

    @Test
    void f3AfterATimeoutTheRequestHoldsOnePermit() {
        gateway.load(with(shared(byIp("p", perHour(9))), permits(2)));
        store.silent = true;

        assertThat(gateway.passes(ALICE, 3)).isEqualTo(2);
        assertThat(gateway.inFlight("p")).isEqualTo(2);
    }

    @Test
    void anEstimateThatIsSettledDuringAnOutageComesBackAfterIt() {
        Ticket ticket = admitWithEstimate();
        store.reachable = false;
        gateway.serve(ticket, usage(20, 10));
        store.runScheduled();
        store.flush();
        assertThat(store.spentBy("p")).isGreaterThan(500);

        store.reachable = true;
        for (int tries = 0; tries < 2; tries++) {
            store.runScheduled();
            store.flush();
            assertThat(store.spentBy("p")).isCloseTo(30, within(0.01));
        }
    }

    @Test
    void butNotOnceTheWindowHasMadeUpForIt() {
        Ticket ticket = admitWithEstimate();
        store.reachable = false;
        gateway.serve(ticket, usage(20, 10));

        gateway.ticker.advance(Duration.ofHours(1));
        store.runScheduled();
        store.flush();
        store.posts.clear();
        store.runScheduled();
        store.flush();

        assertThat(store.posts).isEmpty();
    }

    private Ticket admitWithEstimate() {
        return gateway.load(shared(policy("p", tokens(BY_IP, perHour(10_000))))).admit(ALICE.asking(100, 900));
    }

    @Test
    void onlySharedPoliciesPassABackoffOnAndNeverBeyondTheirMaximum() {
        gateway.load(
                with(shared(byIp("fleet", perHour(9))), heeding(RETRY_AFTER)),
                with(byIp("own", perHour(9)), heeding(RETRY_AFTER)));
        Feedback feedback = gateway.admit(ALICE).feedback();

        feedback.backOff(RETRY_AFTER, Duration.ofSeconds(30));
        feedback.backOff(RETRY_AFTER, Duration.ofDays(1));

        assertThat(store.announcements).containsExactly("backoff fleet orders PT30S", "backoff fleet orders PT1M");
    }

    @Test
    void aBackoffFromAnotherInstanceIsHeededAndNotEchoed() {
        gateway.load(with(shared(byIp("p", perHour(9))), heeding(RETRY_AFTER)));

        gateway.policy("p").backOff("orders", Duration.ofSeconds(30));

        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(0.1);
        assertThat(store.announcements).isEmpty();
    }
}
