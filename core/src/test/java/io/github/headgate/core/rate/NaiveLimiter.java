package io.github.headgate.core.rate;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** The promises written down as plainly as possible: a map of exact instants, in nanoseconds. Factors are in tenths. */
final class NaiveLimiter {

    /** One window of one rule, for one key. */
    record Bucket(Policy policy, int ruleNumber, int windowNumber, List<List<String>> key) {

        Window window() {
            return policy.rateLimits().get(ruleNumber).windows().get(windowNumber);
        }

        long cost() {
            return policy.rateLimits().get(ruleNumber).cost();
        }

        Fraction interval() {
            return Fraction.of(window().per().toNanos(), window().requests());
        }
    }

    private final Map<Bucket, Fraction> fullAt = new HashMap<>();

    /** As if no factor under 1 had raised any price. */
    private final Map<Bucket, Fraction> plainFullAt = new HashMap<>();

    /** The last factor under 1 that each bucket was spent at. */
    private final Map<Bucket, Integer> lowTenths = new HashMap<>();

    private Fraction now = Fraction.ZERO;

    void advance(Duration time) {
        now = now.plus(Fraction.of(time.toNanos(), 1));
    }

    static List<Bucket> bucketsOf(List<Policy> policies, Caller caller) {
        List<Bucket> buckets = new ArrayList<>();
        for (Policy policy : new LinkedHashSet<>(policies)) {
            for (int rule = 0; rule < policy.rateLimits().size(); rule++) {
                List<List<String>> key = policy.rateLimits().get(rule).selectors().stream()
                        .map(caller::valueOf)
                        .map(value -> value == null ? List.of("address", caller.address()) : List.of("value", value))
                        .toList();
                for (int window = 0;
                        window < policy.rateLimits().get(rule).windows().size();
                        window++) {
                    buckets.add(new Bucket(policy, rule, window, key));
                }
            }
        }
        return buckets;
    }

    /** Above zero, the bucket refuses. */
    Fraction waitOf(Bucket bucket, int tenths) {
        return debt(bucket, tenths)
                .minus(bucket.interval().times(bucket.window().burst() - bucket.cost(), 1));
    }

    void spend(Bucket bucket, int tenths) {
        Fraction before = tenths < 10 ? debt(bucket, tenths) : until(fullAt, bucket);
        plainFullAt.put(bucket, now.plus(until(plainFullAt, bucket)).plus(price(bucket, Math.max(10, tenths))));
        fullAt.put(bucket, now.plus(before).plus(price(bucket, tenths)));
        if (tenths < 10) {
            lowTenths.put(bucket, tenths);
        }
    }

    /** Counts the requests that would pass, one by one, were the bucket to hold {@code extraNanos} more debt. */
    long remaining(Bucket bucket, int tenths, long extraNanos) {
        long passed = 0;
        Fraction wait = waitOf(bucket, tenths).plus(Fraction.of(extraNanos, 1));
        while (passed < bucket.window().burst() && wait.compareTo(Fraction.ZERO) <= 0) {
            wait = wait.plus(price(bucket, tenths));
            passed++;
        }
        return passed;
    }

    Fraction debt(Bucket bucket, int tenths) {
        boolean forgiven = 10 * surcharge(tenths) < surcharge(lowTenths.getOrDefault(bucket, 10));
        return until(forgiven ? plainFullAt : fullAt, bucket);
    }

    private static double surcharge(int tenths) {
        return Math.max(0, 10.0 / tenths - 1);
    }

    private Fraction until(Map<Bucket, Fraction> instants, Bucket bucket) {
        return instants.getOrDefault(bucket, now).minus(now).max(Fraction.ZERO);
    }

    private static Fraction price(Bucket bucket, int tenths) {
        return bucket.interval().times(bucket.cost() * 10, tenths);
    }
}
