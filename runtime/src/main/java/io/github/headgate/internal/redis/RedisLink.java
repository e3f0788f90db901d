package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.RedisOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Stream;

/** What every call to Redis has in common: the options, the connection, the timeout, and the account of how it ended. */
final class RedisLink {

    private static final long RETRY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** Stands for this process in whatever it stores. */
    final String instance = UUID.randomUUID().toString();

    final LuaScript exchange;
    final CircuitBreaker breaker = new CircuitBreaker();
    final WriteProbe probe = new WriteProbe(this);
    final UsageProblem usageProblem = new UsageProblem();
    final EvictionPolicy eviction = new EvictionPolicy();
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

    RedisConnection connectionOrThrow() {
        RedisConnection connection = breaker.connection();
        if (connection == null) {
            throw new IllegalStateException("Redis is unreachable");
        }
        return connection;
    }

    /** Counts one try of a call, which fails at the deadline unless it has ended. */
    <T> CompletableFuture<T> attempt(CompletableFuture<T> call, long deadline) {
        calls.increment();
        return timer.limit(call, deadline - System.nanoTime());
    }

    /** After a pause, the connection for another try. Empty if an outage begins or the deadline passes first. */
    CompletableFuture<Optional<RedisConnection>> nextTry(long deadline) {
        CompletableFuture<Optional<RedisConnection>> next = new CompletableFuture<>();
        poll(next, deadline);
        return next;
    }

    private void poll(CompletableFuture<Optional<RedisConnection>> next, long deadline) {
        Runnable look = () -> {
            RedisConnection connection = breaker.connection();
            if (connection == null || System.nanoTime() - deadline >= 0) {
                next.complete(Optional.empty());
            } else if (connection.isBroken()) {
                poll(next, deadline);
            } else {
                next.complete(Optional.of(connection));
            }
        };
        if (timer.schedule(look, RETRY_PAUSE_NANOS) == null) {
            next.complete(Optional.empty());
        }
    }

    /** For a call that may run twice. It is tried again after each transient failure, until the timeout. */
    <T> CompletableFuture<T> retrying(
            RedisConnection connection, Function<RedisConnection, CompletableFuture<T>> call, Duration timeout) {
        return retrying(connection, call, System.nanoTime() + timeout.toNanos());
    }

    private <T> CompletableFuture<T> retrying(
            RedisConnection connection, Function<RedisConnection, CompletableFuture<T>> call, long deadline) {
        return attempt(call.apply(connection), deadline)
                .exceptionallyCompose(error -> Failure.of(error).isTransient()
                        ? nextTry(deadline)
                                .thenCompose(next -> next.isPresent()
                                        ? retrying(next.get(), call, deadline)
                                        : CompletableFuture.failedFuture(error))
                        : CompletableFuture.failedFuture(error));
    }

    /** For a call that requests or operators waited for. The breaker and the probe must hear of it before they do. */
    void failed(Throwable error, Stream<String> keys) {
        failures.increment();
        if (Failure.of(error) != Failure.KEYS_APART) {
            keys.forEach(probe::noteFailure);
            breaker.failed(error);
        }
    }

    /**
     * For work that no request waits for, by a script that may run twice. It blocks, waits at least for
     * {@code patience}, and its failure starts no outage.
     */
    List<String> runInBackground(
            RedisConnection connection,
            LuaScript script,
            List<String> keys,
            List<String> arguments,
            Duration patience) {
        Duration timeout = Collections.max(List.of(patience, options.timeout()));
        return retrying(connection, current -> script.run(current, keys, arguments), timeout)
                .join();
    }
}
