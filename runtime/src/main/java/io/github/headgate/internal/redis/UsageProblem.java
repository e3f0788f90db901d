package io.github.headgate.internal.redis;

import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Why Redis refuses usage alone, as for a missing permission or a key of another type. That is no outage, since the
 * requests that meet no such quota go on.
 */
final class UsageProblem {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);

    /** What is unsaved is sent again at each tick, so a problem that has not come up for this long is over. */
    private static final long OVER_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long LOGGED_AGAIN_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Refusal(String error, long at) {

        boolean isWithin(long nanos) {
            return System.nanoTime() - at < nanos;
        }
    }

    private volatile @Nullable Refusal latest;

    void note(String error) {
        Refusal before = latest;
        latest = new Refusal(error, System.nanoTime());
        if (before == null || !before.isWithin(LOGGED_AGAIN_AFTER_NANOS)) {
            LOG.warn("Redis refuses to count usage (" + error + "), so on-failure decides the requests that need it");
        }
    }

    @Nullable
    String current() {
        Refusal refusal = latest;
        return refusal != null && refusal.isWithin(OVER_AFTER_NANOS) ? refusal.error() : null;
    }
}
