package io.github.headgate.core.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConcurrencyLimitersTest {
    private final ManualTicker ticker = new ManualTicker();

    @Test
    void shedsAtTheLimitAndFreesEachPlaceOnce() {
        ConcurrencyLimiters limiters = compile(Limits.fixed(2, Scope.POLICY), null);
        AdaptiveConcurrencyLimiter limiter = limiters.limiterFor("p", "a");
        Permit first = Limits.fill(limiter).get(0);
        first.record(Outcome.ERROR, 1);
        assertThat(limiters.states("p")).isEqualTo(Map.of("", new LimiterState(2, 2, "the limit is fixed")));
        first.release();
        first.release();
        assertThat(Limits.fill(limiter)).hasSize(1);
    }

    @Test
    void eachServiceHasALimiterUnlessTheScopeIsThePolicy() {
        ConcurrencyLimiters each = compile(Limits.fixed(2, Scope.SERVICE), null);
        assertThat(each.limiterFor("p", "a")).isNotSameAs(each.limiterFor("p", "b"));
        each.retainServices("b"::equals);
        assertThat(each.states("p")).containsOnlyKeys("b");

        ConcurrencyLimiters one = compile(Limits.fixed(2, Scope.POLICY), each);
        assertThat(one.limiterFor("p", "a")).isSameAs(one.limiterFor("p", "b"));
    }

    @Test
    void policiesNeverShareALimiter() {
        ConcurrencyLimiters limiters = compile(Limits.fixed(2, Scope.POLICY), null);
        assertThat(limiters.limiterFor("p", "a")).isNotSameAs(limiters.limiterFor("twin", "a"));
        assertThat(limiters.limiterFor("plain", "a")).isNull();
        assertThat(limiters.states("plain")).isEmpty();
    }

    @Test
    void aRefreshKeepsPermitsAndAsMuchOfTheLimitAsFits() {
        ConcurrencyLimiters limiters = compile(Limits.aimd(8, 100, 0.5), null);
        Permit permit = limiters.limiterFor("p", "a").tryAcquire();
        permit.record(Outcome.ERROR, 1);
        ticker.advance(Duration.ofSeconds(1));
        permit.record(Outcome.ERROR, 1);

        limiters = compile(Limits.aimd(8, 100, 0.5), limiters);
        assertThat(limiters.states("p")).containsEntry("a", new LimiterState(4, 1, "error rate 100% is over 5%"));
        limiters = compile(Limits.aimd(9, 100, 0.5), limiters);
        assertThat(limiters.limiterFor("p", "a").limit()).isEqualTo(4);
        limiters = compile(Limits.aimd(1, 3, 0.5), limiters);
        assertThat(limiters.limiterFor("p", "a").limit()).isEqualTo(3);
        limiters = compile(Limits.fixed(7, Scope.SERVICE), limiters);
        assertThat(Limits.fill(limiters.limiterFor("p", "a"))).hasSize(6);
    }

    private ConcurrencyLimiters compile(AdaptiveConcurrencyLimitOptions options, ConcurrencyLimiters previous) {
        List<Policy> policies =
                List.of(Policy.of("p").with(options), Policy.of("twin").with(options), Policy.of("plain"));
        return ConcurrencyLimiters.compile(policies, ticker, previous);
    }
}
