package io.github.headgate.core.internal.rate;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.util.Comparator;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockOrderTest {

    private final ManualTicker ticker = new ManualTicker();

    @Test
    void tablesKeepTheirLockOrderHoweverAReloadOrdersThePolicies() {
        Policy a = byIp("a", perHour(1));
        Policy b = byIp("b", perHour(1));
        CompiledRules old = new CompiledRules(PolicySet.of(a, b), ticker, null, null);

        CompiledRules fresh = new CompiledRules(PolicySet.of(byIp("new", perHour(1)), b, a), ticker, null, old);

        assertThat(fresh.all().sorted(Comparator.comparingLong(rule -> rule.table().lockRank)))
                .extracting(CompiledRule::policy)
                .containsExactly("a", "b", "new");
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1024, 4", "1000000, 256"})
    void keysSpreadOverMoreLocksAsTheCapGrows(int maxKeys, int segments) {
        KeyTable table = new CompiledRules(PolicySet.of(byIp("p", perHour(1))).withMaxKeys(maxKeys), ticker, null, null)
                .of("p")
                .get(0)
                .table();

        assertThat(new Random(1)
                        .longs(10_000)
                        .mapToObj(table::segmentFor)
                        .distinct()
                        .count())
                .isEqualTo(segments);
    }
}
