package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.RedisOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** What every call to Redis has in common: the options, the connection, the timeout, and the account of how it ended. */
final class RedisLink {

    /** Stands for this process in whatever it stores. */
    final String instance = UUID.randomUUID().toString();

    final LuaScript exchange;
    final CircuitBreaker breaker = new CircuitBreaker();
    final WriteProbe probe = new WriteProbe(this);
    final UsageProblem usageProblem = new UsageProblem();
    final StoreTimer timer = new StoreTimer();
    final LongAdder calls = new LongAdder();
    final LongAdder failures = new LongAdder();

    private volatile RedisOptions options = RedisOptions.DEFAULTS;
    private volatile KeyNames names = new KeyNames(options.keyPrefix());

    RedisLink(LuaScript exchange) {
        this.exchange = exchange;
    }

    RedisOptions options() {
        return options;
    }

    KeyNames names() {
        return names;
    }

    void follow(RedisOptions fresh) {
        options = fresh;
        names = new KeyNames(fresh.keyPrefix());
        // A reload may have removed the policy or the prefix that Redis refused.
        probe.forgetFailures();
    }

    /** For a call that requests or operators wait for. The breaker and the probe hear how it ended before anybody else. */
    <T> CompletableFuture<T> guard(CompletableFuture<T> call, long timeoutNanos, Supplier<List<String>> keys) {
        calls.increment();
        return timer.limit(call, timeoutNanos).whenComplete((value, failure) -> {
            if (failure == null) {
                breaker.succeeded();
            } else {
                failures.increment();
                keys.get().forEach(probe::noteFailure);
                breaker.failed(failure);
            }
        });
    }

    /** For work that no request waits for. It blocks, waits at least for {@code patience}, and its failure starts no outage. */
    List<String> runInBackground(
            RedisConnection connection,
            LuaScript script,
            List<String> keys,
            List<String> arguments,
            Duration patience) {
        calls.increment();
        Duration timeout = Collections.max(List.of(patience, options.timeout()));
        return timer.limit(script.run(connection, keys, arguments), timeout.toNanos())
                .join();
    }
}
