package io.github.headgate.internal.redis;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Whether Redis evicts keys when it is full. It asks by {@code INFO}, because managed services refuse {@code CONFIG}. */
final class EvictionPolicy {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);
    private static final Pattern POLICY = Pattern.compile("(?m)^maxmemory_policy:([\\w-]+)");
    private static final Pattern UNLIMITED = Pattern.compile("(?m)^maxmemory:0$");

    private volatile @Nullable String evictsBy;
    private volatile boolean ruledOut;

    /** The {@code maxmemory-policy}, if Redis has said that it evicts. */
    @Nullable
    String evictsBy() {
        return evictsBy;
    }

    /** True unless Redis has said that it evicts nothing. */
    boolean mayEvict() {
        return !ruledOut;
    }

    /** Blocks. With no answer, what was known stays. Only the monitor's thread calls it. */
    void check(RedisConnection connection, StoreTimer timer, Duration timeout) throws InterruptedException {
        List<String> masters;
        try {
            masters = timer.await(connection.memoryInfo(), timeout);
        } catch (ExecutionException refused) {
            LOG.debug("Redis did not tell whether it evicts keys", refused);
            return;
        }
        String policy = masters.stream()
                .map(EvictionPolicy::evictingPolicyIn)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (policy != null && !policy.equals(evictsBy)) {
            LOG.warn("Redis evicts keys when it is full (maxmemory-policy " + policy + "), which can free a throttled"
                    + " client" + (policy.startsWith("allkeys") ? " and lose the counts of quotas" : "")
                    + ". Set maxmemory-policy to noeviction. Until then, each instance writes back the rate limits"
                    + " that it knows to be spent.");
        }
        evictsBy = policy;
        ruledOut = policy == null
                && masters.stream().allMatch(info -> POLICY.matcher(info).find());
    }

    private static @Nullable String evictingPolicyIn(String info) {
        Matcher policy = POLICY.matcher(info);
        return policy.find()
                        && !policy.group(1).equals("noeviction")
                        && !UNLIMITED.matcher(info).find()
                ? policy.group(1)
                : null;
    }
}
