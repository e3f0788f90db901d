package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_CONSUMER;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.PolicyState;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.rate.KeyInspector;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator sees and does. */
class OverrideTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final TestGateway gateway = new TestGateway();

    @Test
    void aSuspendedPolicyRunsDryAcrossReloadsUntilItsTimeIsUp() {
        Policy[] policies = {byIp("other", perHour(3)), with(byIp("p", perHour(1)), permits(1))};
        gateway.load(policies).policy("p").suspend(MINUTE);
        gateway.load(policies);

        assertThat(gateway.policy("p").isDryRun()).isTrue();
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(3);
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 0, 8));

        gateway.ticker.advance(MINUTE);
        assertThat(gateway.policy("p").isDryRun()).isFalse();
        assertThat(gateway.refusal(ALICE).policies()).containsExactly("other", "p");
    }

    @Test
    void aSuspensionThatEndsInTheMiddleOfARequestStillCoversIt() {
        gateway.load(byIp("p", perHour(1)), policy("reader", RateRule.of(List.of(BODY_USER), perHour(9))))
                .admit(ALICE);
        gateway.policy("p").suspend(MINUTE);
        CompletableFuture<RequestView.BodyProblem> body = new CompletableFuture<>();
        Ticket reading = gateway.engine.admit(ALICE.sending(body));

        gateway.policy("p").suspend(Duration.ZERO);
        body.complete(null);

        assertThat(reading.isAdmitted()).isTrue();
        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.OVER_RATE);
    }

    @Test
    void aDryRunsFiguresStartAfreshWhenItBeginsAndWhenItsLimitsChange() {
        gateway.load(byIp("p", perHour(1))).passes(ALICE, 2);
        gateway.policy("p").suspend(MINUTE);
        assertThat(gateway.policy("p").state().trial).isEqualTo(new PolicyState.Trial(gateway.ticker.read(), 1, 0));
        gateway.passes(ALICE, 3);

        gateway.load(byIp("p", perHour(1))).policy("p").suspend(MINUTE);
        assertThat(gateway.policy("p").keys().sample(service -> 1))
                .extracting(KeyInspector.Report::wouldRefuse)
                .containsExactly(3L);

        gateway.load(byIp("p", perHour(2)));
        assertThat(gateway.policy("p").state().trial).isEqualTo(new PolicyState.Trial(gateway.ticker.read(), 1, 3));
        assertThat(gateway.policy("p").keys().sample(service -> 1))
                .extracting(KeyInspector.Report::wouldRefuse)
                .containsExactly(0L);
    }

    @Test
    void aPinScalesEvenAPolicyThatIsNotAdaptive() {
        gateway.load(byIp("other", perHour(10)), byIp("p", perHour(10)));
        gateway.policy("p").pin(0.5, MINUTE);

        assertThat(gateway.passes(ALICE, 10)).isEqualTo(5);
        assertThat(gateway.policy("other").factorFor("orders")).isOne();

        gateway.policy("p").pin(0.5, Duration.ZERO);
        assertThat(gateway.policy("p").factorFor("orders")).isOne();
    }

    @Test
    void aPinOutranksABackoffAcrossReloadsUntilItsTimeIsUp() {
        Policy policy = with(byIp("p", perHour(10)), heeding());
        gateway.load(policy).policy("p").pin(2, Duration.ofSeconds(10));
        gateway.policy("p").backOff("orders", MINUTE);
        gateway.load(policy);

        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(2);
        gateway.ticker.advance(Duration.ofSeconds(10));
        assertThat(gateway.policy("p").factorFor("orders")).isEqualTo(0.1);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
    void aPinIsFiniteAndAboveZero(double factor) {
        gateway.load(Policy.of("p"));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> gateway.policy("p").pin(factor, MINUTE));
    }

    @Test
    void aPolicyShowsCountsKeysOverridesFactorsAndLimiters() {
        ActivePolicy policy = gateway.load(PolicySet.of(with(byIp("p", perHour(2)), heeding(), permits(9)))
                        .withMaxKeys(1))
                .policy("p");
        assertThat(figuresOf(policy))
                .containsExactly(new Counts(0, 0, 0, 0), 0L, 0L, 0L, Duration.ZERO, null, Set.of(), Set.of());

        gateway.passes(TestRequest.from("evicted"), 1);
        gateway.passes(ALICE, 3);
        gateway.passes(TestRequest.from("untracked"), 2);
        policy.suspend(MINUTE);
        policy.pin(0.5, Duration.ofSeconds(5));

        assertThat(figuresOf(policy))
                .containsExactly(
                        new Counts(5, 1, 0, 0),
                        1L,
                        1L,
                        2L,
                        MINUTE,
                        new ActivePolicy.Pin(0.5, Duration.ofSeconds(5)),
                        Set.of("orders"),
                        Set.of("orders"));
        assertThat(policy.limiterSnapshots().get("orders").inFlight()).isEqualTo(5);
    }

    private static List<Object> figuresOf(ActivePolicy policy) {
        KeyInspector keys = policy.keys();
        return Arrays.asList(
                policy.counts(),
                keys.liveKeys(),
                keys.evictions(),
                keys.untracked(),
                policy.suspendedFor(),
                policy.pinInForce(),
                policy.factorStates().keySet(),
                policy.limiterSnapshots().keySet());
    }

    @Test
    void aLimiterIsNamedAfterItsPolicyUnlessItHasAName() {
        gateway.load(
                policy("none"),
                policy("plain", permits(1)),
                policy("named", limiter(Algorithm.FIXED, 1, ReleaseOn.HEADERS, "database", List.of(), null, false)));

        assertThat(gateway.engine.policies())
                .extracting(ActivePolicy::limiterName)
                .containsExactly("none", "plain", "database");
        assertThat(gateway.engine.policy("unknown")).isEmpty();
    }

    @Test
    void r15ABanComesBeforeEveryPolicyAndABannedAddressIsNotLookedUp() {
        gateway.load(byIp("p", perHour(1)));
        override(OperatorOverride.Kind.BAN, new Target.ConsumerName("acme"), 1);
        override(OperatorOverride.Kind.BAN, Target.Network.of(InetAddress.getLoopbackAddress()), 1);
        TestRequest fromLoopback = new TestRequest("192.0.2.1") {
            @Override
            public InetAddress ipAddress() {
                return InetAddress.getLoopbackAddress();
            }
        };

        Rejection banned = new Rejection(Reason.BANNED, List.of(Ticket.BAN), List.of(Ticket.BAN), 0, MINUTE, "");
        assertThat(gateway.refusal(ALICE.as("acme"))).isEqualTo(banned);
        assertThat(gateway.engine
                        .admit(fromLoopback.identifiedBy(new CompletableFuture<>()))
                        .reason())
                .isEqualTo(Reason.BANNED);

        assertThat(gateway.passes(ALICE, 2)).isOne();
        assertThat(gateway.state.totals().byOutcome())
                .isEqualTo(Map.of("allowed", 1L, "limited", 1L, "shed", 0L, "banned", 2L));
    }

    @Test
    void aBoostMultipliesAConsumersRateAndPlaces() {
        gateway.define(policy("rate", RateRule.of(BY_CONSUMER, perHour(2))), policy("places", places(BY_CONSUMER, 1)));
        override(OperatorOverride.Kind.BOOST, new Target.ConsumerName("acme"), 3);

        assertThat(gateway.passes(ALICE.as("acme").to("orders", "rate"), 9)).isEqualTo(6);
        assertThat(gateway.passes(ALICE.as("acme").to("orders", "places"), 9)).isEqualTo(3);
        assertThat(gateway.passes(ALICE.as("other").to("orders", "rate"), 9)).isEqualTo(2);
    }

    private void override(OperatorOverride.Kind kind, Target target, double factor) {
        gateway.state
                .overrides()
                .set(
                        new OperatorOverride.Id(kind, target),
                        new OperatorOverride.Details(factor, "pat", "a test", TestGateway.START, false),
                        MINUTE);
    }
}
