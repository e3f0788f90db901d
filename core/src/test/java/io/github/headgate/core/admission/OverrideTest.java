package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.heeding;
import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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
        Policy[] policies = {byIp("other", perHour(3)), byIp("p", perHour(1)).with(inFlight(1))};
        gateway.load(policies);
        gateway.policy("p").suspend(MINUTE);
        gateway.load(policies);

        assertThat(gateway.policy("p").runsDry()).isTrue();
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(3);
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 0, 8));

        gateway.ticker.advance(MINUTE);
        assertThat(gateway.policy("p").runsDry()).isFalse();
        assertThat(((Decision.Limited) gateway.decide(ALICE)).budget().violated())
                .containsExactly("other", "p");
    }

    @Test
    void aSuspensionThatEndsInTheMiddleOfARequestStillCoversIt() {
        gateway.load(byIp("p", perHour(1)));
        gateway.admit(ALICE);
        gateway.policy("p").suspend(MINUTE);
        Selection selection = gateway.select(ALICE);

        gateway.policy("p").suspend(Duration.ZERO);

        assertThat(gateway.generation.admit(selection, ALICE)).isInstanceOf(Decision.Admitted.class);
        assertThat(gateway.decide(ALICE)).isInstanceOf(Decision.Limited.class);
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
        Policy policy = byIp("p", perHour(10)).with(heeding());
        gateway.load(policy);
        gateway.policy("p").pin(2, Duration.ofSeconds(10));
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
    void aSnapshotShowsCountsKeysOverridesFactorsAndLimiters() {
        Policy policy = byIp("p", perHour(2)).with(heeding()).with(inFlight(9));
        gateway.generation = Generation.compile(PolicySet.of(policy).withMaxKeys(1), gateway.ticker, null);
        assertThat(gateway.policy("p").snapshot())
                .isEqualTo(new Snapshot(new Counts(0, 0, 0, 0), 0, 0, 0, Duration.ZERO, null, Map.of(), Map.of()));
        gateway.passes(TestRequest.from("evicted"), 1);
        gateway.passes(ALICE, 3);
        gateway.passes(TestRequest.from("untracked"), 2);
        gateway.policy("p").suspend(MINUTE);
        gateway.policy("p").pin(0.5, Duration.ofSeconds(5));

        Snapshot snapshot = gateway.policy("p").snapshot();

        assertThat(snapshot)
                .extracting(
                        Snapshot::counts,
                        Snapshot::liveKeys,
                        Snapshot::evictions,
                        Snapshot::untracked,
                        Snapshot::suspendedFor,
                        Snapshot::pin)
                .containsExactly(
                        new Counts(5, 1, 0, 0), 1L, 1L, 2L, MINUTE, new Snapshot.Pin(0.5, Duration.ofSeconds(5)));
        assertThat(snapshot.factors()).containsOnlyKeys("orders");
        assertThat(snapshot.limiters().get("orders").inFlight()).isEqualTo(5);
    }

    @Test
    void aLimiterIsNamedAfterItsPolicyUnlessItHasAName() {
        gateway.load(
                Policy.of("none"),
                Policy.of("plain").with(inFlight(1)),
                Policy.of("named").with(limiter(Algorithm.FIXED, 1, ReleaseOn.HEADERS, "database", List.of())));

        assertThat(gateway.generation.policies())
                .extracting(PolicyHandle::limiterName)
                .containsExactly("none", "plain", "database");
        assertThat(gateway.policy("none").limiter("orders")).isNull();
        assertThat(gateway.generation.policy("unknown")).isEmpty();
    }
}
