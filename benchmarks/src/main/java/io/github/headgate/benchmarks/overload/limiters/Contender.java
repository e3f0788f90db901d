package io.github.headgate.benchmarks.overload.limiters;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * A limiter and its name in tables.
 *
 * <p>Headgate's run on their defaults. A peer runs both inside Netflix's {@code WindowedLimit} and without it, and is
 * shown at the better of the two in each scenario: the window drops spells of under ten samples, which freezes the
 * limit when traffic is light.
 */
public record Contender(String label, List<Limiter.Factory> variants) {

    /** As wide as the bounds of {@code capacity}. */
    private static final int WIDE = 100_000;

    public static final Contender NONE = of("no limiter", FixedLimiter.of(Integer.MAX_VALUE));
    public static final Contender CAPACITY = of("capacity", HeadgateLimiter.of(Algorithm.CAPACITY));
    public static final Contender AIMD = of("aimd", HeadgateLimiter.of(Algorithm.AIMD));
    public static final Contender RATE_CAPACITY =
            of("rate: capacity", RateFactorLimiter.of(AdaptiveOptions.Algorithm.CAPACITY));
    public static final Contender RATE_EWMA = of("rate: ewma", RateFactorLimiter.of(AdaptiveOptions.Algorithm.EWMA));
    public static final Contender GRADIENT2 = peer("Gradient2", () -> gradient2(1000), () -> gradient2(WIDE));
    public static final Contender VEGAS = peer(
            "Vegas",
            VegasLimit::newDefault,
            () -> VegasLimit.newBuilder().maxConcurrency(WIDE).build());
    public static final Contender NETFLIX_AIMD = peer(
            "Netflix AIMD",
            () -> AIMDLimit.newBuilder().build(),
            () -> AIMDLimit.newBuilder()
                    .minLimit(1)
                    .maxLimit(WIDE)
                    .timeout(1, TimeUnit.DAYS)
                    .build());

    public static final List<Contender> WITH_PEERS = List.of(CAPACITY, GRADIENT2, VEGAS, NETFLIX_AIMD);

    public static final List<Contender> ALL =
            List.of(CAPACITY, AIMD, RATE_CAPACITY, RATE_EWMA, GRADIENT2, VEGAS, NETFLIX_AIMD, NONE);

    private static Contender of(String label, Limiter.Factory limiter) {
        return new Contender(label, List.of(limiter));
    }

    private static Contender peer(String label, Supplier<Limit> inWindow, Supplier<Limit> alone) {
        Supplier<Limit> windowed = () -> WindowedLimit.newBuilder().build(inWindow.get());
        return new Contender(label, List.of(NetflixLimiter.of(windowed), NetflixLimiter.of(alone)));
    }

    private static Limit gradient2(int most) {
        return Gradient2Limit.newBuilder().minLimit(1).maxConcurrency(most).build();
    }

    /** The runs of the variant that scores highest. */
    public ScoresOverSeeds bestRuns(
            Scenario scenario, int gateways, int seeds, ToDoubleFunction<ScoresOverSeeds> score) {
        return variants.stream()
                .map(variant -> new Setup(scenario, variant, gateways).runs(seeds))
                .max(Comparator.comparingDouble(score))
                .orElseThrow();
    }

    public double served(Scenario scenario, int seeds) {
        return bestRuns(scenario, 1, seeds, ScoresOverSeeds::served).served();
    }

    public double goodput(PhasedScenario scenario, int gateways, int seeds) {
        return bestRuns(scenario.toScenario(), gateways, seeds, runs -> runs.goodput(scenario))
                .goodput(scenario);
    }
}
