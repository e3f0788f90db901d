package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.internal.policy.AdaptiveOptions.OriginSignal.RATE_LIMIT;
import static io.github.headgate.core.internal.policy.AdaptiveOptions.OriginSignal.RETRY_AFTER;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.receipt;
import static io.github.headgate.core.rate.Rules.tokens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.signal.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a ticket does between admission and the end of its request. */
class AdmittedRequestTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    @Test
    void aTicketAsksOnlyForWhatItsPoliciesNeed() {
        Charge byField = new Charge(Set.of(), null, new BodyPrice.Field("usage.cost", null));

        assertThat(needsOf(byIp("p", perHour(9)))).isEmpty();
        assertThat(needsOf(with(byIp("p", perHour(9)), heeding()))).containsExactly("outcomes");
        assertThat(needsOf(policy("p", permits(1)))).containsExactly("outcomes", "end", "permits");
        assertThat(needsOf(charging("p", perHour(9), Set.of(), null))).containsExactly("end");
        assertThat(needsOf(policy("p", places(BY_IP, 1)))).containsExactly("end", "last byte");
        assertThat(needsOf(policy("p", RateRule.of(List.of(BODY_USER), perHour(9)))))
                .containsExactly("end", "body");
        assertThat(needsOf(policy("p", tokens(BY_IP, perHour(9))))).containsExactly("end", "body", "last byte", "LIVE");
        assertThat(needsOf(policy("p", DRY_RUN, quota("cost", BY_IP, 9, 1, byField))))
                .containsExactly("end", "last byte", "IF_READABLE", "usage.cost");
    }

    private List<String> needsOf(Policy policy) {
        Ticket ticket = gateway.load(Policy.of("plain"), policy).admit(ALICE);
        Duties duties = ticket.duties();
        Stream<String> needs = Stream.of(
                ticket.feedback() != null ? "outcomes" : null,
                duties.end() ? "end" : null,
                duties.permits() ? "permits" : null,
                duties.readsBody() ? "body" : null,
                duties.untilBodyEnds() ? "last byte" : null,
                duties.metering() != Duties.Metering.NONE ? duties.metering().name() : null);
        return Stream.concat(needs.filter(Objects::nonNull), duties.costFields().stream())
                .toList();
    }

    @Test
    void c2APermitGoesBackOnceAtTheHeadersOrAtTheEnd() {
        gateway.load(
                policy("headers", permits(9)),
                policy("body", limiter(Algorithm.FIXED, 9, ReleaseOn.BODY, null, List.of(), null, false)));
        gateway.admit(ALICE);
        Ticket ticket = gateway.admit(ALICE);

        ticket.reach(Milestone.UPSTREAM_HEADERS);
        assertThat(Stream.of("headers", "body").map(gateway::inFlight)).containsExactly(1, 2);

        ticket.end();
        ticket.end();
        assertThat(Stream.of("headers", "body").map(gateway::inFlight)).containsExactly(1, 1);
    }

    @Test
    void c2APermitMayGoBackEarlyWhileThePlaceIsKept() {
        gateway.load(policy("p", permits(1), places(BY_IP, 1)));

        gateway.admit(ALICE).releasePermits();

        assertThat(gateway.inFlight("p")).isZero();
        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.OVER_IN_FLIGHT);
    }

    @Test
    void anOutcomeReachesTheFactorAndTheLimiterOfItsServiceOnly() {
        gateway.load(with(
                byIp("p", perHour(99)),
                heeding(),
                limiter(Algorithm.AIMD, 8, ReleaseOn.HEADERS, null, List.of(), null, false)));
        Feedback feedback = gateway.admit(ALICE).feedback();

        for (int attempt = 0; attempt < 2; attempt++) {
            gateway.ticker.advance(Duration.ofSeconds(1));
            feedback.recordOutcome(Outcome.ERROR, 1000);
        }

        ActivePolicy policy = gateway.policy("p");
        assertThat(policy.factorFor("orders")).isCloseTo(0.95 * 0.95, within(1e-9));
        assertThat(policy.limiterFor("orders").limit()).isEqualTo(4);
        assertThat(policy.factorFor("billing")).isOne();
        assertThat(policy.limiterFor("billing").limit()).isEqualTo(8);
    }

    @Test
    void a5OnlyPoliciesThatHeedASignalBackOffAndTheirQuotaShrinks() {
        gateway.load(
                with(byIp("deaf", perHour(31)), heeding()),
                with(byIp("p", perHour(31)), heeding(RETRY_AFTER)),
                Policy.of("plain"));
        Feedback feedback = gateway.admit(ALICE).feedback();

        assertThat(feedback.heeds(RETRY_AFTER)).isTrue();
        assertThat(feedback.heeds(RATE_LIMIT)).isFalse();
        feedback.backOff(RETRY_AFTER, Duration.ofSeconds(30));

        assertThat(gateway.policy("deaf").factorFor("orders")).isOne();
        assertThat(gateway.passes(ALICE, 30)).isEqualTo(3);
    }

    @Test
    void r14ChargesAreSpentOnce() {
        gateway.load(charging("p", perHour(10), Set.of(), "x-cost"));
        Ticket ticket = gateway.admit(ALICE);

        assertThat(gateway.serve(ticket, receipt(200, 4L)).findings().rate().remaining())
                .isEqualTo(6);
        gateway.serve(ticket, receipt(200, 4L));
        assertThat(gateway.serve(gateway.admit(ALICE), receipt(200, 1L))
                        .findings()
                        .rate()
                        .remaining())
                .isEqualTo(5);
    }

    @Test
    void r9ADryPolicyIsNotChargedForARequestThatItWouldHaveRefused() {
        gateway.load(dry(charging("dry", perHour(1), Set.of(), null)));
        for (int i = 0; i < 3; i++) {
            assertThat(gateway.serve(gateway.admit(ALICE), OK).findings().rate())
                    .isNull();
        }

        assertThat(gateway.admit(ALICE).findings().wouldReject()).containsExactly("dry");
        gateway.ticker.advance(Duration.ofHours(1));
        assertThat(gateway.admit(ALICE).findings().wouldReject()).isEmpty();
    }
}
