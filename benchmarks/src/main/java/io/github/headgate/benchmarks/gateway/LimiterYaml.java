package io.github.headgate.benchmarks.gateway;

/** The same quota, as each limiter wants it written. */
public final class LimiterYaml {
    private LimiterYaml() {}

    public static String headgate(String store, long requests, String per, long burst) {
        return "{selectors: ['header:X-Client'], store: %s, windows: [{requests: %d, per: %s, burst: %d}]}"
                .formatted(store, requests, per, burst);
    }

    public static String redisFilter(long perSecond) {
        return "{name: RequestRateLimiter, args: {redis-rate-limiter.replenishRate: %d, redis-rate-limiter.burstCapacity: %d}}"
                .formatted(perSecond, perSecond);
    }

    public static String bucket4jFilter(long requests, String per) {
        return "{name: RequestRateLimiter, args: {rate-limiter: '#{@bucket4jRateLimiter}', bucket4j-rate-limiter.capacity: %d, bucket4j-rate-limiter.refillPeriod: %s}}"
                .formatted(requests, per);
    }
}
