package io.github.headgate.benchmarks.micro;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import io.github.headgate.core.internal.policy.PolicySet;
import java.time.Duration;

/** Bucket4j's default local buckets in a bounded Caffeine cache. */
final class Bucket4jLimiter implements KeyedLimiter {

    private final LoadingCache<String, Bucket> buckets;

    Bucket4jLimiter(long requests, Duration per, boolean expiring) {
        Bandwidth limit = Bandwidth.builder()
                .capacity(requests)
                .refillGreedy(requests, per)
                .build();
        Caffeine<Object, Object> cache = Caffeine.newBuilder().maximumSize(PolicySet.DEFAULT_MAX_KEYS);
        this.buckets = (expiring ? cache.expireAfterAccess(per) : cache)
                .build(key -> Bucket.builder().addLimit(limit).build());
    }

    @Override
    public ConsumptionProbe check(String key) {
        return buckets.get(key).tryConsumeAndReturnRemaining(1);
    }

    @Override
    public boolean admits(String key) {
        return check(key).isConsumed();
    }

    @Override
    public long keysHeld() {
        buckets.cleanUp();
        return buckets.estimatedSize();
    }
}
