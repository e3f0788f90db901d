package io.github.headgate.core.internal.policy;

import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.storedIn;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateOptionsTest {

    private static final Window TEN = new Window(10, Duration.ofMinutes(1));
    private static final RateRule RULE = RateRule.of(List.of(), TEN);

    @ParameterizedTest
    @CsvSource({
        "1, PT0.000000001S, 1",
        "1000000000, PT1S, 1",
        "1, P732D, 1",
        "1000000000000000, P732D, 1000000000000000",
        "2, P1D, 1464"
    })
    void aWindowMayReachEachBound(long requests, Duration per, long burst) {
        assertThat(new Window(requests, per, burst).burst()).isEqualTo(burst);
    }

    @ParameterizedTest
    @CsvSource({
        "0, PT1S, 1, requests must",
        "1000000000000001, P732D, 1, requests must",
        "1, PT1S, 0, burst must be",
        "1000000000, PT1S, 1000000000000001, burst must be",
        "1, PT0S, 1, per must be positive",
        "1, PT-1S, 1, per must be positive",
        "2, P732DT1S, 1, per must be at most",
        "1000000001, PT1S, 1, a billion a second",
        "2, P1D, 1465, refill within"
    })
    void aWindowBeyondABoundIsRefused(long requests, Duration per, long burst, String reason) {
        assertRefused(() -> new Window(requests, per, burst), reason);
    }

    @Test
    void aRuleHasAtMostSixteenSelectorsAndFromOneToSixteenWindows() {
        assertThat(rule(16, 16, 1).windows()).hasSize(16);
        assertRefused(() -> rule(17, 1, 1), "16 selectors");
        assertRefused(() -> rule(0, 17, 1), "16 windows");
        assertRefused(() -> rule(0, 0, 1), "16 windows");
    }

    @Test
    void aCostIsFromOneToTheBurst() {
        assertThat(rule(0, 1, 10).cost()).isEqualTo(10);
        assertRefused(() -> rule(0, 1, 0), "at least 1");
        assertRefused(() -> rule(0, 1, 11), "burst");
    }

    @Test
    void aPolicyHasAtMostThirtyTwoRules() {
        assertThat(Policy.of("p", Collections.nCopies(32, RULE).toArray(RateRule[]::new))
                        .rateLimits())
                .hasSize(32);
        assertRefused(() -> Policy.of("p", Collections.nCopies(33, RULE).toArray(RateRule[]::new)), "32");
    }

    @Test
    void anyLimitInTheStoreMakesAPolicyShared() {
        for (KeyedLimit limit : List.of(RULE, quota("calls", BY_IP, 1), places(BY_IP, 1))) {
            assertThat(policy("p", RULE, storedIn(Store.REDIS, limit)).isShared())
                    .isTrue();
            assertThat(policy("p", RULE, limit).isShared()).isFalse();
        }
    }

    @Test
    void aSetHasDistinctNamesAndBoundedKeys() {
        PolicySet set = PolicySet.of(Policy.of("a"), Policy.of("b"));

        assertThat(set.withMaxKeys(1).maxKeys()).isOne();
        assertThat(set.withMaxKeys(100_000_000).maxKeys()).isEqualTo(100_000_000);
        assertRefused(() -> set.withMaxKeys(0), "max-keys");
        assertRefused(() -> set.withMaxKeys(100_000_001), "max-keys");
        assertRefused(() -> PolicySet.of(Policy.of("a"), Policy.of("a")), "names");
    }

    @Test
    void aChargeCoversItsStatusesOrAllAndIgnoresTheCaseOfItsHeader() {
        Charge charge = new Charge(Set.of(401), "X-Cost", null);

        assertThat(IntStream.of(200, 401).filter(charge::covers)).containsExactly(401);
        assertThat(new Charge(Set.of(), null, null).covers(200)).isTrue();
        assertThat(charge.costHeader()).isEqualTo("x-cost");
    }

    @ParameterizedTest
    @CsvSource({
        "IP, '', ip, true",
        "SERVICE, '', service, true",
        "METHOD, '', method, false",
        "HEADER, X-Tenant, header:x-tenant, false",
        "PATH_VARIABLE, userId, path-variable:userId, false"
    })
    void aSelectorIsSpelledAsInConfiguration(Selector.Kind kind, String name, String spelling, boolean shown) {
        assertThat(new Selector(kind, name)).hasToString(spelling);
        assertThat(kind.isShown()).isEqualTo(shown);
    }

    @Test
    void aSelectorHasANameExactlyIfItsKindTakesOne() {
        assertRefused(() -> new Selector(Selector.Kind.HEADER, ""), "header needs a name");
        assertRefused(() -> new Selector(Selector.Kind.METHOD, "GET"), "method takes no name");
    }

    @Test
    void conditionsAreEmptyOnlyWithNoEntry() {
        assertThat(Conditions.NONE.isEmpty()).isTrue();
        assertThat(new Conditions(
                                Set.of(), List.of(), false, List.of(), Map.of(), Set.of(), Set.of(), Map.of(), false,
                                Map.of())
                        .isEmpty())
                .isFalse();
    }

    @Test
    void theDigestIsSha256() {
        assertThat(Sha256.hex("abc")).isEqualTo("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    @Test
    void theSystemTickerIsTheMonotonicClock() {
        long before = System.nanoTime();
        long read = Ticker.system().read();

        assertThat(read - before).isBetween(0L, System.nanoTime() - before);
    }

    private static RateRule rule(int selectors, int windows, long cost) {
        return new RateRule(
                Collections.nCopies(selectors, Selector.IP),
                Collections.nCopies(windows, TEN),
                cost,
                null,
                Duration.ZERO,
                Store.LOCAL);
    }

    private static void assertRefused(ThrowingCallable making, String reason) {
        assertThatIllegalArgumentException().isThrownBy(making).withMessageContaining(reason);
    }
}
