package io.github.headgate.core.rate;

import static io.github.headgate.core.admission.Policies.dry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds a store against {@link NaiveLimiter} over random policies, factors and arrival times. */
public abstract class EngineModel {

    /** The engine rounds each spend by a sixteenth of a nanosecond; no run spends a thousand times. */
    private static final long ROUNDING_NANOS = 100;

    private static final List<Selector> SELECTORS = List.of(Selector.IP, Selector.CREDENTIAL, Selector.ROUTE);
    private static final int STEPS = 300;

    /** A store with no keys in it. */
    protected abstract StoreUnderTest newStore();

    protected int seeds() {
        return 60;
    }

    /** How far the store's waits may lie from the exact ones. */
    protected long toleranceNanos() {
        return ROUNDING_NANOS;
    }

    @Test
    protected void agreesWithExactArithmetic() {
        int refused = 0;
        int compared = 0;
        for (int seed = 0; seed < seeds(); seed++) {
            Run run = new Run(seed);
            for (int step = 0; step < STEPS; step++) {
                run.step();
            }
            refused += run.refused;
            compared += run.compared;
        }
        assertThat(compared).as("requests compared").isGreaterThan(seeds() * STEPS * 9 / 10);
        assertThat(refused).as("requests refused").isBetween(compared / 10, compared * 9 / 10);
    }

    private final class Run {

        private final RateFleet fleet = new RateFleet(newStore(), 1);
        private final NaiveLimiter model = new NaiveLimiter();
        private final List<Policy> policies = new ArrayList<>();
        private final Map<String, Integer> tenths = new HashMap<>();
        private final Random random;
        private final String name;
        private int refused;
        private int compared;

        Run(int seed) {
            random = new Random(seed);
            name = "seed " + seed;
            for (int i = 0; i < 4; i++) {
                Policy policy = Policy.of(
                        "p" + i,
                        Stream.generate(this::rule)
                                .limit(1L + random.nextInt(2))
                                .toArray(RateRule[]::new));
                policies.add(random.nextInt(4) == 0 ? dry(policy) : policy);
                tenths.put(policy.name(), 10);
            }
            fleet.load(policies.toArray(Policy[]::new));
        }

        private RateRule rule() {
            int cost = random.nextInt(3) == 0 ? 1 + random.nextInt(3) : 1;
            List<Window> windows = Stream.generate(() -> new Window(
                            1 + random.nextInt(30),
                            Duration.ofMillis(100L + random.nextInt(20_000)),
                            (long) cost + random.nextInt(12)))
                    .limit(1L + random.nextInt(2))
                    .toList();
            return new RateRule(
                    SELECTORS.stream().filter(any -> random.nextBoolean()).toList(),
                    windows,
                    cost,
                    null,
                    Duration.ZERO,
                    Store.LOCAL);
        }

        void step() {
            if (random.nextInt(3) == 0) {
                Duration pause =
                        Duration.ofNanos(1000L * random.nextInt(random.nextInt(20) == 0 ? 10_000_000 : 500_000));
                fleet.advance(pause);
                model.advance(pause);
            }
            if (random.nextInt(10) == 0) {
                String policy = "p" + random.nextInt(4);
                tenths.put(policy, 1 + random.nextInt(20));
                fleet.setFactor(policy, tenths.get(policy) / 10.0);
            }
            TestRequest caller =
                    TestRequest.from("192.0.2." + random.nextInt(3)).with(Selector.ROUTE, "r" + random.nextInt(2));
            List<Policy> attached = random.ints(1L + random.nextInt(4), 0, 4)
                    .mapToObj(policies::get)
                    .toList();
            request(
                    attached,
                    random.nextBoolean() ? caller : caller.with(Selector.CREDENTIAL, "192.0.2." + random.nextInt(2)));
        }

        private void request(List<Policy> attached, TestRequest caller) {
            List<NaiveLimiter.Bucket> buckets = NaiveLimiter.bucketsOf(attached, caller);
            List<NaiveLimiter.Bucket> refusing = buckets.stream()
                    .filter(bucket -> model.waitOf(bucket, tenthsOf(bucket)).compareTo(Fraction.ZERO) > 0)
                    .toList();
            if (refusing.stream()
                    .anyMatch(bucket -> model.waitOf(bucket, tenthsOf(bucket)).approximately() < toleranceNanos())) {
                return; // Too close to call: rounding may admit it a moment early.
            }
            Ticket actual = fleet.decide(attached.stream().map(Policy::name).toList(), caller);
            compared++;
            assertThat(actual.findings().wouldReject()).as(name).isEqualTo(policiesOf(refusing, true));
            if (policiesOf(refusing, false).isEmpty()) {
                buckets.stream()
                        .filter(bucket -> !actual.findings()
                                .wouldReject()
                                .contains(bucket.policy().name()))
                        .forEach(bucket -> model.spend(bucket, tenthsOf(bucket)));
                compareAdmission(actual, live(buckets));
            } else {
                refused++;
                compareRefusal(actual, live(refusing));
            }
        }

        private void compareAdmission(Ticket actual, List<NaiveLimiter.Bucket> live) {
            assertThat(actual.reason()).as(name).isNull();
            RateStanding admitted = actual.findings().rate();
            if (live.isEmpty()) {
                assertThat(admitted).as(name).isNull();
                return;
            }
            assertThat(admitted.remaining())
                    .as(name)
                    .isBetween(leastRemaining(live, toleranceNanos()), leastRemaining(live, -toleranceNanos()));
            assertThat(live)
                    .as(name)
                    .anyMatch(bucket -> bucket.window().equals(admitted.window().window())
                            && Math.abs(model.debt(bucket, tenthsOf(bucket)).approximately() - admitted.resetNanos())
                                    <= toleranceNanos());
        }

        private void compareRefusal(Ticket actual, List<NaiveLimiter.Bucket> refusing) {
            assertThat(actual.reason()).as(name).isEqualTo(Reason.OVER_RATE);
            RateStanding limited = actual.findings().rate();
            double longest = refusing.stream()
                    .mapToDouble(
                            bucket -> model.waitOf(bucket, tenthsOf(bucket)).approximately())
                    .max()
                    .orElseThrow();
            assertThat(actual.findings().rejection().policies()).as(name).isEqualTo(policiesOf(refusing, false));
            assertThat(limited.window().policy())
                    .as(name)
                    .isEqualTo(refusing.get(0).policy().name());
            assertThat(limited.resetNanos()).as(name).isCloseTo((long) longest, within(toleranceNanos()));
        }

        private long leastRemaining(List<NaiveLimiter.Bucket> buckets, long extraNanos) {
            return buckets.stream()
                    .mapToLong(bucket -> model.remaining(bucket, tenthsOf(bucket), extraNanos))
                    .min()
                    .orElseThrow();
        }

        private int tenthsOf(NaiveLimiter.Bucket bucket) {
            return tenths.get(bucket.policy().name());
        }
    }

    private static List<NaiveLimiter.Bucket> live(List<NaiveLimiter.Bucket> buckets) {
        return buckets.stream().filter(bucket -> !bucket.policy().dryRun()).toList();
    }

    private static List<String> policiesOf(List<NaiveLimiter.Bucket> buckets, boolean dry) {
        return buckets.stream()
                .map(NaiveLimiter.Bucket::policy)
                .filter(policy -> policy.dryRun() == dry)
                .map(Policy::name)
                .distinct()
                .toList();
    }
}
