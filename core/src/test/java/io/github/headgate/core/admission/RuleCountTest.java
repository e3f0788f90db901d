package io.github.headgate.core.admission;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleCountTest {

    private static final int MOST_RULES = 1024;

    private final TestGateway gateway = new TestGateway()
            .load(new PolicySet(
                    IntStream.rangeClosed(0, MOST_RULES)
                            .mapToObj(i -> byIp("p" + i, perHour(1)))
                            .toList(),
                    TestGateway.UNATTACHED,
                    9,
                    Set.of(),
                    Prices.NONE));

    @Test
    void moreRulesThanOneRoundTakesAreAllCheckedAndSpentTogetherOrNotAtAll() {
        int[] all = IntStream.rangeClosed(0, MOST_RULES).toArray();
        gateway.admit(meeting("a", MOST_RULES));

        assertThat(gateway.refusal(meeting("a", all)).policies()).containsExactly("p" + MOST_RULES);
        gateway.admit(meeting("a", IntStream.range(0, MOST_RULES).toArray()));
        gateway.admit(meeting("b", all));
        assertThat(IntStream.of(all))
                .noneMatch(i -> gateway.decide(meeting("b", i)).isAdmitted());
    }

    @Test
    void aRequestMayBeDecidedFromInsideTheDecisionOfAnother() {
        TestRequest nested = new TestRequest("outer") {
            @Override
            public String address() {
                gateway.decide(meeting("inner", 2, 3));
                return super.address();
            }
        };

        gateway.admit(nested.to("orders", "p0", "p1"));

        assertThat(gateway.refusal(meeting("outer", 0, 1, 2, 3)).policies()).containsExactly("p0", "p1");
    }

    @Test
    void aRefusalNamesEveryPolicyThatRefuses() {
        gateway.admit(meeting("a", 0, 1, 2));

        assertThat(gateway.refusal(meeting("a", 0, 1, 2)).policies()).containsExactly("p0", "p1", "p2");
        assertThat(gateway.refusal(meeting("a", 2, 0)).policies()).containsExactly("p2", "p0");
    }

    private static TestRequest meeting(String address, int... policies) {
        return TestRequest.from(address)
                .to("orders", IntStream.of(policies).mapToObj(i -> "p" + i).toArray(String[]::new));
    }
}
