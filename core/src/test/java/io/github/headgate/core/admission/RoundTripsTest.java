package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.shared;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.TOKENS;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.paced;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.tokens;
import static io.github.headgate.core.rate.Rules.usage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.rate.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a request costs the shared store. */
class RoundTripsTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1").asking(10, 10);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final MemoryStore store = new MemoryStore();
    private final TestGateway gateway = new TestGateway(store);

    @Test
    void aPlanTakesOneBeforeTheUpstreamAndOneAfterIt() {
        gateway.load(shared(with(
                charging("p", perHour(9), Set.of(), null),
                RateRule.of(BY_IP, perHour(9)),
                quota("calls", BY_IP, 9),
                places(BY_IP, 9))));

        Ticket ticket = gateway.admit(ALICE);
        assertThat(store.roundTrips).isOne();
        gateway.serve(ticket, OK);

        assertThat(store.roundTrips).isEqualTo(2);
        assertThat(store.held()).isZero();
    }

    @Test
    void readingTheBodyAddsOne() {
        gateway.load(shared(with(
                byIp("p", perHour(9)),
                tokens(BY_IP, perHour(999)),
                quota("tokens", BY_IP, 999, 1, TOKENS),
                places(BY_IP, 9))));

        Ticket ticket = gateway.admit(ALICE);
        assertThat(store.roundTrips).isEqualTo(2);
        gateway.serve(ticket, usage(10, 5));

        assertThat(store.roundTrips).isEqualTo(3);
        assertThat(gateway.used("p", ALICE)).isEqualTo(15);
    }

    @Test
    void aThrottledKeyTakesNoneBesideAQuotaThatHasRoomAndOneASecondBesideOneThatHasNot() {
        gateway.load(shared(with(byIp("p", perHour(1)), quota("calls", BY_IP, 2))));
        gateway.serve(gateway.admit(ALICE), OK);
        gateway.ticker.advance(MINUTE);
        gateway.passes(ALICE, 5);
        assertThat(store.roundTrips).isOne();

        gateway.load(shared(with(byIp("p", perHour(1)), quota("calls", BY_IP, 1))))
                .passes(ALICE, 5);

        assertThat(store.roundTrips).isEqualTo(2);
    }

    @Test
    void aStoreWithNoRoomForANewCountIsNotAskedAgain() {
        gateway.load(shared(policy("p", quota("calls", BY_IP, 9))));
        store.fillUp();

        assertThat(gateway.send(ALICE).isAdmitted()).isTrue();
        assertThat(store.exchanges).hasSize(1);
    }

    @Test
    void aTurnThatOnlyTheStoreKnowsOfIsBookedThoughNoPermitIsFree() {
        gateway.load(shared(policy("p", paced(BY_IP, SECOND, MINUTE), permits(1, Duration.ZERO))));
        Ticket running = gateway.send(ALICE);

        Ticket waiting = gateway.send(ALICE);
        gateway.end(running);
        gateway.scheduler.advance(SECOND);

        assertThat(waiting.isAdmitted()).isTrue();
        assertThat(store.exchanges).hasSize(3);
    }

    @Test
    void aPlaceThatAnotherInstanceFreesIsFoundAtTheNextTick() {
        Policy policy = shared(policy("p", places(BY_IP, 1, MINUTE)));
        Ticket elsewhere = new TestGateway(store.connectAnother()).load(policy).admit(ALICE);
        Ticket waiting = gateway.load(policy).send(ALICE);
        assertThat(gateway.policy("p")
                        .placesOf(gateway.policy("p").inFlight().get(0))
                        .of(ALICE)
                        .taken())
                .isOne();

        elsewhere.end();
        assertThat(waiting.isAdmitted()).isFalse();
        store.tick();
        gateway.scheduler.runDue();

        assertThat(waiting.isAdmitted()).isTrue();
    }

    @Test
    void aDryRunSpendsWhereOnlyTheStoreKnowsThatTokensCameBack() {
        Policy policy = shared(policy("dry", DRY_RUN, tokens(BY_IP, perHour(100))));
        TestGateway other = new TestGateway(store.connectAnother()).load(policy);
        Ticket large = other.admit(ALICE.asking(10, 70));
        gateway.load(policy).admit(ALICE);
        other.serve(large, usage(10, 0));

        assertThat(gateway.admit(ALICE).findings().wouldReject()).isEmpty();

        assertThat(store.spentBy("dry")).isEqualTo(50);
    }

    @Test
    void aForecastWaitsForTheDryRunsThatReadTheBody() {
        gateway.load(shared(policy("dry", DRY_RUN, RateRule.of(List.of(BODY_USER), perHour(1)))))
                .admit(ALICE);
        gateway.policy("dry").keys().dropMirrors();
        store.slow = true;

        Ticket forecast = gateway.engine.forecast(ALICE);
        assertThat(forecast.pending()).isNotDone();
        store.answerAll();

        assertThat(forecast.pending()).isCompleted();
        assertThat(forecast.findings().wouldReject()).containsExactly("dry");
    }
}
