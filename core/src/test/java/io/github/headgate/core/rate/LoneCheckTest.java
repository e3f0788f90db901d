package io.github.headgate.core.rate;

import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perMinute;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoneCheckTest {

    private static final List<String> ALONE = List.of("p");
    private static final List<String> AMONG_OTHERS = List.of("p", "empty");

    private final ManualTicker ticker = new ManualTicker();

    @Test
    void itAnswersExactlyAsTheGeneralCheckDoes() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            RateLimitEngine lone = null;
            RateLimitEngine general = null;
            for (int step = 0; step < 500; step++) {
                Caller caller = TestCaller.at("client-" + random.nextInt(3));
                if (step % 100 == 0) {
                    PolicySet set =
                            PolicySet.of(anyPolicy(random), Policy.of("empty")).withMaxKeys(2 + seed % 2);
                    lone = RateLimitEngine.compile(set, ticker, lone);
                    general = RateLimitEngine.compile(set, ticker, general);
                } else if (random.nextInt(40) == 0) {
                    assertThat(lone.budgets("p").reset(caller))
                            .isEqualTo(general.budgets("p").reset(caller));
                }
                ticker.advance(Duration.ofSeconds(random.nextInt(3)));
                double factor = random.nextBoolean() ? 1 : 0.5;
                Terms terms = random.nextInt(10) == 0 ? new Gate(false) : policy -> factor;

                assertThat(lone.evaluate(ALONE, caller, terms))
                        .as("seed %d, step %d", seed, step)
                        .isEqualTo(general.evaluate(AMONG_OTHERS, caller, terms));
            }
        }
    }

    private static Policy anyPolicy(Random random) {
        List<Window> windows = Stream.generate(
                        () -> new Window(2 + 2 * random.nextInt(2), Duration.ofSeconds(20 + 20 * random.nextInt(2))))
                .limit(1 + random.nextInt(3))
                .toList();
        return Policy.of("p", new RateRule(BY_IP, windows, 1 + random.nextInt(2), null, Store.LOCAL));
    }

    @Test
    void aHammeringClientIsRefusedWhileAnotherRequestHoldsTheLock() {
        RateLimitEngine engine =
                RateLimitEngine.compile(PolicySet.of(byIp("p", perMinute(1))).withMaxKeys(9), ticker, null);
        engine.check(ALONE, () -> "hammer");
        Evaluation refusal = engine.check(ALONE, () -> "hammer");
        List<Evaluation> meanwhile = new ArrayList<>();

        engine.evaluate(ALONE, () -> "other", new Terms() {
            @Override
            public double factorFor(String policy) {
                return 1;
            }

            @Override
            public boolean openGate(List<String> wouldReject) {
                return meanwhile.add(CompletableFuture.supplyAsync(() -> engine.check(ALONE, () -> "hammer"))
                        .orTimeout(1, TimeUnit.MINUTES)
                        .join());
            }
        });

        assertThat(meanwhile).containsExactly(refusal);
    }
}
