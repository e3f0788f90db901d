package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.CONDITIONAL;
import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.REQUIRE_CONSUMER;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.perSecond;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.table.NamedWindow;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rate and concurrency limits together. */
class DecisionTest extends OnEachStore {

    @Test
    void r6OverTheRateAndOverTheConcurrencyLimitIsLimitedAndTakesNoPermit() {
        load(with(byIp("p", perHour(1)), permits(1)));
        Ticket running = gateway.admit(ALICE);

        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(gateway.inFlight("p")).isOne();
        running.end();
        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(gateway.inFlight("p")).isZero();
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 2, 0, 0));
    }

    @Test
    void r6AShedRequestCostsNothing() {
        load(byIp("rate", perHour(1)), policy("busy", permits(1)));
        Ticket running = gateway.admit(ALICE);

        assertThat(gateway.refusal(BOB)).isEqualTo(rejection(Reason.SHED, "busy", 1, 1));
        running.end();
        gateway.admit(BOB);
        assertThat(gateway.policy("rate").counts()).isEqualTo(new Counts(2, 0, 0, 0));
        assertThat(gateway.policy("busy").counts()).isEqualTo(new Counts(2, 0, 1, 0));
        assertThat(gateway.state.totals().byOutcome())
                .isEqualTo(Map.of("allowed", 2L, "limited", 0L, "shed", 1L, "banned", 0L));
    }

    @Test
    void r8ARefusalGivesTheLimitAndTheWaitInWholeSeconds() {
        load(byIp("p", perMinute(1)));
        NamedWindow window = new NamedWindow("p", "p", perMinute(1));
        Ticket admitted = gateway.admit(ALICE);
        pass(Duration.ofMillis(20_500));

        Ticket refused = gateway.decide(ALICE);

        assertThat(admitted.findings().rate()).isEqualTo(new RateStanding(window, 1, 0, 39_500_000_000L));
        assertThat(refused.findings().rate()).isEqualTo(new RateStanding(window, 1, 0, 39_500_000_000L));
        assertThat(refused.findings().rejection()).isEqualTo(rejection(Reason.OVER_RATE, "p", 1, 40));
    }

    @Test
    void r8EachRefusingRuleIsNamedByItsSlowestWindow() {
        load(
                policy("p", RateRule.of(BY_IP, perSecond(1), perHour(1)), RateRule.of(FOR_ALL, perMinute(1))),
                policy("q", quota("calls", BY_IP, 1)));
        gateway.admit(ALICE);

        Findings findings = gateway.decide(ALICE).findings();

        assertThat(findings.rejection().limits()).containsExactly("p.2", "p.3", "q");
        assertThat(findings.rules().keySet())
                .containsExactlyElementsOf(gateway.policy("p").rules());
        assertThat(findings.policies()).extracting(findings::refusingSelectors).containsExactly(BY_IP, BY_IP);
    }

    @Test
    void c1ARequestTakesEveryPermitOrNoneAndTheFirstFullLimitIsNamed() {
        load(with(byIp("wide", perHour(9)), permits(5)), policy("narrow", permits(2)), policy("last", permits(2)));

        assertThat(gateway.passes(ALICE, 4)).isEqualTo(2);

        assertThat(gateway.refusal(ALICE)).isEqualTo(rejection(Reason.SHED, "narrow", 2, 1));
        assertThat(Stream.of("wide", "narrow", "last").map(gateway::inFlight)).containsOnly(2);
    }

    @Test
    void c1EachServiceHasItsLimitAndARequestForNoneMeetsNone() {
        load(with(byIp("p", perHour(99)), permits(2)));

        assertThat(gateway.passes(ALICE, 5)).isEqualTo(2);
        assertThat(gateway.passes(ALICE.to("billing"), 5)).isEqualTo(2);
        assertThat(gateway.passes(ALICE.to(""), 5)).isEqualTo(5);
    }

    @Test
    void c8ADryLimitCountsWhatItWouldShedAndShedsNothing() {
        load(with(byIp("dry", perHour(9)), permits(1), DRY_RUN), policy("roomy", permits(9), DRY_RUN));

        assertThat(gateway.admit(ALICE).findings().wouldReject()).isEmpty();
        Ticket second = gateway.admit(ALICE);
        second.feedback().recordOutcome(Outcome.SUCCESS, 1);
        second.end();

        assertThat(second.findings().wouldReject()).containsExactly("dry");
        assertThat(gateway.inFlight("dry")).isOne();
        assertThat(gateway.policy("dry").counts()).isEqualTo(new Counts(1, 0, 0, 1));
    }

    @Test
    void c8ADryLimitIsAskedAlsoWhenALiveOneSheds() {
        load(
                with(byIp("live", perHour(9)), permits(1)),
                policy("full", permits(1), DRY_RUN),
                policy("roomy", permits(9), DRY_RUN));
        gateway.admit(ALICE);

        Findings findings = gateway.decide(ALICE).findings();

        assertThat(findings.rejection()).isEqualTo(rejection(Reason.SHED, "live", 1, 1));
        assertThat(findings.wouldReject()).containsExactly("full");
        assertThat(gateway.inFlight("roomy")).isOne();
    }

    @Test
    void r9ADryPolicyOverItsRateTakesNoPermit() {
        load(with(byIp("dry", perHour(1)), permits(9), DRY_RUN));

        assertThat(gateway.passes(ALICE, 3)).isEqualTo(3);
        assertThat(gateway.inFlight("dry")).isOne();
    }

    @Test
    void r9EveryDryPolicyThatWouldRefuseIsCountedAlsoWhenALiveOneRefuses() {
        load(
                dry(byIp("one", perHour(1))),
                byIp("live", perHour(2)),
                dry(byIp("two", perHour(2))),
                byIp("also", perHour(2)));
        gateway.passes(ALICE, 2);

        Findings findings = gateway.decide(ALICE).findings();

        assertThat(findings.rejection().policy()).isEqualTo("live");
        assertThat(findings.wouldReject()).containsExactly("one", "two");
        assertThat(gateway.engine.policies())
                .extracting(ActivePolicy::counts)
                .containsExactly(
                        new Counts(1, 0, 0, 2), new Counts(2, 1, 0, 0), new Counts(2, 0, 0, 1), new Counts(2, 0, 0, 0));
    }

    @Test
    void screeningRefusesAndCountsOnlyWhatIsOverARate() {
        load(with(byIp("p", perHour(1)), permits(1), places(FOR_ALL, 1), quota("calls", FOR_ALL, 1), REQUIRE_CONSUMER));

        assertThat(gateway.engine.screen(ALICE).reason()).isNull();
        gateway.admit(ALICE.as("acme"));
        assertThat(gateway.engine.screen(BOB).reason()).isNull();
        assertThat(gateway.engine.screen(ALICE).findings().rejection())
                .isEqualTo(rejection(Reason.OVER_RATE, "p", 1, 3600));
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 1, 0, 0));

        store.reachable = false;
        store.onFailure = RedisOptions.OnFailure.DENY;
        assertThat(gateway.engine.screen(BOB).reason()).isNull();
    }

    @Test
    void aDecisionByKeyCountsForItsPolicyButNotForTheInstance() {
        load(byIp("p", perHour(1)));

        assertThat(gateway.engine.admitByKey(ALICE).isAdmitted()).isTrue();
        assertThat(gateway.engine.admitByKey(ALICE).reason()).isEqualTo(Reason.OVER_RATE);

        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 1, 0, 0));
        assertThat(gateway.state.totals().byOutcome().values()).containsOnly(0L);
    }

    @Test
    void theMostSpecificLivePriorityHolds() {
        load(
                policy("dry", Priority.CRITICAL, DRY_RUN),
                with(byIp("p", perHour(9)), permits(1)),
                policy("batch", Priority.SHEDDABLE, CONDITIONAL),
                policy("vip", Priority.CRITICAL));
        gateway.admit(ALICE);

        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.SHED);
        assertThat(gateway.decide(ALICE.failing("batch")).isAdmitted()).isTrue();
    }

    @Test
    void fairSharesGoByTheRequestsKey() {
        load(with(byIp("p", perHour(99)), limiter(Algorithm.FIXED, 20, ReleaseOn.HEADERS, null, BY_IP, null, false)));

        assertThat(gateway.passes(ALICE, 20)).isLessThan(20);
        assertThat(gateway.passes(BOB, 1)).isOne();
    }

    @Test
    void aFaultAfterThePermitIsTakenGivesItBack() {
        load(with(byIp("p", perHour(9)), permits(1)));
        TestRequest failsOnceAdmitted = new TestRequest("192.0.2.1") {
            @Override
            public String address() {
                if (gateway.inFlight("p") > 0) {
                    throw new IllegalStateException("No address");
                }
                return super.address();
            }
        };

        assertThatThrownBy(() -> gateway.decide(failsOnceAdmitted)).hasMessageContaining("No address");
        gateway.assertNothingIsHeld();
    }
}
