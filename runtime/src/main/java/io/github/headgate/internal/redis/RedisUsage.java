package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.UsageHistory;
import java.time.Duration;

/** How far Redis has the counts of the quotas with {@code store: redis}. */
record RedisUsage(SharedUsage counts, RedisLink link, Sender sender) implements LastingUsage {

    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

    @Override
    public UsageHistory history() {
        return new RedisUsageHistory(link);
    }

    @Override
    public Health health() {
        long unsaved = counts.unsaved();
        String outage = link.breaker.problem();
        String cause = outage != null ? outage : link.usageProblem.current();
        return new Health(unsaved, unsaved == 0 || cause == null ? null : "Redis does not take it (" + cause + ")");
    }

    @Override
    public void save() {
        counts.catchUp();
        sender.flush();
    }

    @Override
    public void close() {
        save();
        sender.drain(() -> counts.unsaved() == 0, LONGEST_CLOSE);
    }
}
