package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockingTest {

    private final ManualTicker ticker = new ManualTicker();

    @Test
    void tablesKeepTheirLockOrderHoweverAReloadOrdersThePolicies() {
        Policy a = byIp("a", perHour(1));
        Policy b = byIp("b", perHour(1));
        RuleBook old = new RuleBook(PolicySet.of(a, b), ticker, null, null);

        RuleBook fresh = new RuleBook(PolicySet.of(byIp("new", perHour(1)), b, a), ticker, null, old);

        assertThat(fresh.all()).extracting(Rule::policy).containsExactly("a", "b", "new");
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1024, 4", "1000000, 256"})
    void keysSpreadOverMoreLocksAsTheCapGrows(int maxKeys, int segments) {
        KeyTable table = new RuleBook(PolicySet.of(byIp("p", perHour(1))).withMaxKeys(maxKeys), ticker, null, null)
                .at(0)
                .table();

        assertThat(new Random(1)
                        .longs(10_000)
                        .mapToObj(table::segmentFor)
                        .distinct()
                        .count())
                .isEqualTo(segments);
    }
}
