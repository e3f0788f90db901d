package io.github.headgate.core.internal.rate;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleCountTest {

    private final List<String> names =
            IntStream.rangeClosed(0, RateCheck.MAX_RULES).mapToObj(i -> "p" + i).toList();
    private final RateLimitEngine engine = RateLimitEngine.compile(
            PolicySet.of(names.stream().map(name -> byIp(name, perHour(1))).toArray(Policy[]::new))
                    .withMaxKeys(9),
            new ManualTicker(),
            null);

    @Test
    void aRequestMayMeetUpToTheLimitOfRulesAndBeyondItSpendsNothing() {
        assertThatThrownBy(() -> engine.check(names, () -> "a")).hasMessageContaining("More than 1024");

        assertThat(engine.check(names.subList(1, names.size()), () -> "a")).isInstanceOf(Evaluation.Admitted.class);
        assertThat(engine.liveKeys()).isEqualTo(RateCheck.MAX_RULES);
    }

    @Test
    void aCallerMayRunACheckFromInsideOne() {
        Caller nested = () -> {
            engine.check(List.of("p2", "p3"), () -> "inner");
            return "outer";
        };

        assertThat(engine.check(List.of("p0", "p1"), nested)).isInstanceOf(Evaluation.Admitted.class);
        assertThat(((Evaluation.Limited) engine.check(names.subList(0, 4), () -> "outer")).violated())
                .containsExactly("p0", "p1");
    }

    @Test
    void aRefusalNamesEveryPolicyThatRefuses() {
        List<String> three = names.subList(0, 3);
        engine.check(three, () -> "a");

        assertThat(((Evaluation.Limited) engine.check(three, () -> "a")).violated())
                .isEqualTo(three);
        assertThat(((Evaluation.Limited) engine.check(List.of("p0", "p2"), () -> "a")).violated())
                .containsExactly("p0", "p2");
    }
}
