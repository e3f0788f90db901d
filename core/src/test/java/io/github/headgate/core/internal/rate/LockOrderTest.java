package io.github.headgate.core.internal.rate;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.table.KeyTable;
import java.util.Comparator;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockOrderTest {

    private final TestGateway gateway = new TestGateway();

    @Test
    void tablesKeepTheirLockOrderHoweverAReloadOrdersThePolicies() {
        Policy a = byIp("a", perHour(1));
        Policy b = byIp("b", perHour(1));
        gateway.load(a, b).load(byIp("new", perHour(1)), b, a);

        assertThat(gateway.engine.policies().stream()
                        .map(policy -> policy.rules().get(0))
                        .sorted(Comparator.comparingLong(rule -> rule.table().lockRank)))
                .extracting(rule -> rule.identity().policy())
                .containsExactly("a", "b", "new");
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1024, 4", "1000000, 256"})
    void keysSpreadOverMoreLocksAsTheCapGrows(int maxKeys, int segments) {
        KeyTable table = gateway.load(PolicySet.of(byIp("p", perHour(1))).withMaxKeys(maxKeys))
                .policy("p")
                .rules()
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
