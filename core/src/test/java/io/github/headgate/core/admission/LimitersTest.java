package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.concurrency.Limits;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.signal.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Which limiter a policy's requests meet, and what a refresh does to it. */
class LimitersTest {

    private final TestGateway gateway = new TestGateway();

    @Test
    void shedsAtTheLimitAndFreesEachPlaceOnce() {
        load(Limits.fixed(2, Scope.POLICY));
        HeldPermit first = Limits.fill(limiterFor("a")).get(0);
        first.record(Outcome.ERROR, 1);
        assertState("", 2, 2, "the limit is fixed");

        first.release();
        first.release();

        assertThat(Limits.fill(limiterFor("a"))).hasSize(1);
    }

    @Test
    void eachServiceHasALimiterUnlessTheScopeIsThePolicy() {
        load(Limits.fixed(2, Scope.SERVICE));
        assertThat(limiterFor("a")).isNotSameAs(limiterFor("b"));
        gateway.engine.retainServices("b"::equals);
        assertThat(gateway.policy("p").limiterSnapshots()).containsOnlyKeys("b");

        load(Limits.fixed(2, Scope.POLICY));
        assertThat(limiterFor("a")).isSameAs(limiterFor("b"));
    }

    @Test
    void policiesNeverShareALimiter() {
        load(Limits.fixed(2, Scope.POLICY));

        assertThat(limiterFor("a")).isNotSameAs(gateway.policy("twin").limiterFor("a"));
        assertThat(gateway.policy("plain").limiterSnapshots()).isEmpty();
    }

    @Test
    void aRefreshKeepsPermitsAndAsMuchOfTheLimitAsFits() {
        load(Limits.aimd(8, 100, 0.5));
        HeldPermit permit = limiterFor("a").tryAcquire(Limits.NORMAL_CALL);
        permit.record(Outcome.ERROR, 1);
        gateway.ticker.advance(Duration.ofSeconds(1));
        permit.record(Outcome.ERROR, 1);

        load(Limits.aimd(8, 100, 0.5));
        assertState("a", 4, 1, "error rate 100% is over 5%");
        load(Limits.aimd(9, 100, 0.5));
        assertThat(limiterFor("a").limit()).isEqualTo(4);
        load(Limits.aimd(1, 3, 0.5));
        assertThat(limiterFor("a").limit()).isEqualTo(3);
        load(Limits.fixed(7, Scope.SERVICE));
        assertThat(Limits.fill(limiterFor("a"))).hasSize(6);
    }

    private void load(AdaptiveConcurrencyLimitOptions options) {
        gateway.load(policy("p", options), policy("twin", options), policy("plain"));
    }

    private ConcurrencyLimiter limiterFor(String service) {
        return gateway.policy("p").limiterFor(service);
    }

    private void assertState(String service, int limit, int inFlight, String reason) {
        assertThat(gateway.policy("p").limiterSnapshots().get(service))
                .extracting(LimiterSnapshot::limit, LimiterSnapshot::inFlight, LimiterSnapshot::reason)
                .containsExactly(limit, inFlight, reason);
    }
}
