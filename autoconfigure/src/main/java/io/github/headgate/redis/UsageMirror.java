package io.github.headgate.redis;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RedisOptions;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What this instance knows of the counts of one shard: what Redis last said, and what Redis has yet to be told. Its
 * {@link UsageSender}'s lock guards it, except for {@link #peek}.
 */
final class UsageMirror {

    /** A reset or a refund elsewhere takes this long to show. */
    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int MOST_KNOWN = PolicySet.DEFAULT_MAX_KEYS / UsageScript.SHARDS;

    private record Key(QuotaId quota, String id) {
        Key(QuotaClaim claim) {
            this(claim.quota(), claim.key().id());
        }
    }

    private record Known(Period period, long used, boolean refused, long learnedAt) {}

    private record Count(Key key, long end) {}

    private final Cache<Key, Known> known =
            Caffeine.newBuilder().maximumSize(MOST_KNOWN).build();

    /** An amount stays here until Redis has confirmed it. */
    private final Map<Count, UsageScript.Entry> unreported = new LinkedHashMap<>();

    /** The first refusal is left to Redis, which may have an event to give for it. */
    @Nullable
    Usage peek(QuotaClaim claim) {
        Known last = known.getIfPresent(new Key(claim));
        if (last == null
                || System.nanoTime() - last.learnedAt() > TRUSTED_NANOS
                || claim.time() >= last.period().end()) {
            return null;
        }
        Usage usage = Usage.of(claim, last.period(), last.used());
        return usage.fits() || last.refused() ? usage : null;
    }

    void learn(QuotaClaim claim, UsageScript.Answer answer) {
        Usage usage = answer.usage();
        Known fresh = new Known(usage.period(), usage.used() + answer.taken(), !usage.fits(), System.nanoTime());
        known.asMap()
                .merge(
                        new Key(claim),
                        fresh,
                        (old, same) -> old.period().start() >= fresh.period().end() ? old : fresh);
    }

    /** Tests a claim without Redis, as {@code on-failure} says. Each instance may use its share of what it last knew to be left. */
    Usage decideAlone(QuotaClaim claim, RedisOptions.OnFailure onFailure, int instances) {
        Known last = known.getIfPresent(new Key(claim));
        Period period = periodOf(claim);
        long shared = last != null && last.period().equals(period) ? last.used() : 0;
        UsageScript.Entry waiting = unreportedOf(claim);
        long own = waiting == null ? 0 : waiting.amount();
        Usage usage = Usage.of(claim, period, Math.max(0, shared + own));
        if (onFailure == RedisOptions.OnFailure.ALLOW || claim.ceiling() == QuotaClaim.UNENFORCED) {
            return new Usage(period, usage.used(), Usage.Result.FITS);
        } else if (usage.fits() && onFailure == RedisOptions.OnFailure.DENY) {
            return new Usage(period, usage.used(), Usage.Result.DENIED);
        }
        long share = (claim.ceiling() - shared + instances - 1) / instances;
        return usage.fits() && own > 0 && own + claim.need() > share
                ? new Usage(period, usage.used(), Usage.Result.OVER_SHARE)
                : usage;
    }

    private Period periodOf(QuotaClaim claim) {
        Known last = known.getIfPresent(new Key(claim));
        return claim.calendar().following(last == null ? null : last.period(), claim.time());
    }

    void addUnreported(QuotaClaim claim, Period period, long amount) {
        unreported.compute(new Count(new Key(claim), period.end()), (count, before) -> {
            long sum = Math.min(Usage.MOST, amount + (before == null ? 0 : before.amount()));
            return sum == 0 ? null : new UsageScript.Entry(UsageScript.Mode.ADD, false, claim, period, sum);
        });
    }

    /** For the claim's present period. */
    UsageScript.@Nullable Entry unreportedOf(QuotaClaim claim) {
        return unreported.isEmpty()
                ? null
                : unreported.get(new Count(new Key(claim), periodOf(claim).end()));
    }

    /** The oldest first. */
    Collection<UsageScript.Entry> unreported() {
        return unreported.values();
    }
}
