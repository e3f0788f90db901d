package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.replacing;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.TOKENS;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.forAll;
import static io.github.headgate.core.rate.Rules.paced;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.usage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A request that meets a second route, or the instances of a service. */
class ForwardTest extends OnEachStore {

    private static final Duration SECOND = Duration.ofSeconds(1);

    @Test
    void r2AForwardedRequestPaysAndCountsOnceAndItsHeadersCoverBothRoutes() {
        define(
                with(byIp("both", perHour(3)), quota("calls", BY_IP, 9), places(BY_IP, 1)),
                byIp("back", perHour(9)),
                dry(forAll("dry", perHour(1))));
        gateway.admit(BOB.to("front", "dry"));
        Ticket ticket = gateway.send(ALICE.to("front", "both", "dry"));

        gateway.serve(gateway.forward(ticket, ALICE.to("back", "back", "both")), OK);

        assertThat(ticket.findings().rate().remaining()).isEqualTo(2);
        assertThat(ticket.findings().rules().keySet())
                .extracting(rule -> rule.identity().policy())
                .containsExactly("both", "back");
        assertThat(ticket.findings().wouldReject()).containsExactly("dry");
        assertThat(gateway.used("both", ALICE)).isOne();
        assertThat(Stream.of("both", "back")
                        .map(policy -> gateway.policy(policy).counts().allowed()))
                .containsOnly(1L);
        assertThat(gateway.state.totals().allowed.sum()).isEqualTo(2);
    }

    @Test
    void r9ADryRunCountsARequestOnceThoughALaterRouteRefusesIt() {
        define(dry(byIp("dry", perHour(1))), byIp("back", perHour(1)));
        gateway.admit(ALICE.to("back", "dry", "back"));

        Ticket ticket = gateway.forward(gateway.send(ALICE.to("front", "dry")), ALICE.to("back", "dry", "back"));

        assertThat(ticket.reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(gateway.policy("dry").counts()).isEqualTo(new Counts(1, 0, 0, 1));
    }

    @Test
    void r13APolicyOfTheFirstRouteStillReplacesOnTheSecond() {
        define(policy("gold", replacing("basic")), byIp("basic", perHour(1)));
        gateway.admit(ALICE.to("back", "basic"));

        assertThat(gateway.forward(gateway.send(ALICE.to("front", "gold")), ALICE.to("back", "basic"))
                        .isAdmitted())
                .isTrue();
    }

    @Test
    void aPlaceAndAReservationThatEndedWithTheFirstUpstreamAreTakenAgainForTheFallback() {
        load(policy("p", places(BY_IP, 1), quota("tokens", BY_IP, 999, 1, TOKENS)));
        TestRequest request = ALICE.asking(10, 10);
        Ticket ticket = gateway.send(request);
        ticket.onTry();
        ticket.reach(Milestone.BODY);

        gateway.forward(ticket, request.to("fallback"));
        assertThat(gateway.decide(request).reason()).isEqualTo(Reason.OVER_IN_FLIGHT);
        gateway.serve(ticket, usage(10, 5));

        assertThat(gateway.used("p", ALICE)).isEqualTo(15);
    }

    @Test
    void aLateTryDoesNotAdmitARequestThatIsWaitingOnItsNextRoute() {
        define(policy("back", paced(BY_IP, SECOND, SECOND)));
        gateway.admit(ALICE.to("back", "back"));
        Ticket ticket = gateway.forward(gateway.send(ALICE), ALICE.to("back", "back"));

        ticket.onTry();

        assertThat(ticket.isAdmitted()).isFalse();
    }

    @Test
    void aFallbacksSuccessDoesNotReachAFactorThatItSharesWithTheFirstUpstream() {
        load(with(byIp("one", perHour(9)), AdaptiveOptions.DEFAULTS));
        Ticket ticket = gateway.send(ALICE.to("first"));
        assertThat(ticket.feedback()).isNotNull();

        assertThat(gateway.forward(ticket, ALICE.to("fallback")).feedback()).isNull();
    }

    @Test
    void c10AFullInstanceHasTheBalancerPickAgainAndThenShedsAtNoCost() {
        load(with(byIp("p", perHour(9)), limiter(Algorithm.FIXED, 1, ReleaseOn.HEADERS, null, List.of(), null, true)));
        Ticket running = gateway.send(ALICE.loadBalanced());
        assertThat(running.duties())
                .extracting(Duties::instances, Duties::steers)
                .containsOnly(true);
        RateLimitEngine.admitToInstance(running, "a:80", 1);
        Ticket ticket = gateway.send(ALICE.loadBalanced());

        RateLimitEngine.admitToInstance(ticket, "a:80", 2);
        assertThat(ticket.wantsOtherInstance()).isTrue();
        RateLimitEngine.admitToInstance(ticket, "a:80", 3);

        assertThat(ticket.findings().rejection()).isEqualTo(rejection(Reason.SHED, "p", 1, 1));
        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(8);
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 1, 0));
    }

    @Test
    void c10ARetryGivesTheFirstInstancesPermitBackAndEndsItsWait() {
        load(policy("p", limiter(Algorithm.FIXED, 1, ReleaseOn.HEADERS, null, List.of(), SECOND, true)));
        Ticket running = gateway.send(ALICE.loadBalanced());
        Ticket waiting = gateway.send(ALICE.loadBalanced());
        RateLimitEngine.admitToInstance(running, "a:80", 1);
        RateLimitEngine.admitToInstance(waiting, "a:80", Integer.MAX_VALUE);
        assertThat(waiting.pending()).isNotDone();

        RateLimitEngine.admitToInstance(waiting, "b:80", 1);
        RateLimitEngine.admitToInstance(running, "c:80", 1);
        pass(SECOND);

        assertThat(gateway.policy("p").instanceSnapshots("orders").values())
                .extracting(LimiterSnapshot::inFlight)
                .containsExactly(0, 1, 1);
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(2, 0, 0, 0));
    }
}
