package io.github.headgate.redis;

import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.rate.RemoteStore.Answer;
import io.github.headgate.redis.BudgetScript.Entry;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Puts the timeout on each call that requests and operators make, and tells the breaker and the probe how it ended. */
final class GuardedCalls {

    private static final String FORMAT = "v1";
    private static final long TICK_MILLIS = 5;
    private static final long BACKGROUND_TIMEOUT_MILLIS = 1000;

    final CircuitBreaker breaker = new CircuitBreaker();
    final WriteProbe probe = new WriteProbe();
    final LongAdder roundTrips = new LongAdder();
    final LongAdder failures = new LongAdder();

    // A wheel takes no lock, and Lettuce's own ticks too slowly for a timeout of a tenth of a second.
    final HashedWheelTimer timer = new HashedWheelTimer(
            new DefaultThreadFactory("headgate-redis-timer", true), TICK_MILLIS, TimeUnit.MILLISECONDS);

    private volatile RedisOptions options = RedisOptions.DEFAULTS;

    RedisOptions options() {
        return options;
    }

    void follow(RedisOptions fresh) {
        options = fresh;
        // A reload may have removed the policy or the prefix that Redis refused.
        probe.forgetFailures();
    }

    String namespace() {
        return options.keyPrefix() + ":" + FORMAT + ":";
    }

    CompletionStage<List<Answer>> send(List<Entry> request) {
        return guard(sender -> sender.send(request), () -> request.forEach(entry -> probe.noteFailure(entry.key())));
    }

    CompletionStage<List<String>> run(LuaScript script, String[] keys, String[] arguments) {
        return guard(
                sender -> {
                    roundTrips.increment();
                    return CompletableFuture.completedFuture(sender.connection)
                            .thenCompose(open -> script.run(open, keys, arguments));
                },
                () -> probe.noteFailure(keys[0]));
    }

    /** For work that no request waits for. It blocks, may take longer than the timeout, and its failure starts no outage. */
    List<String> runInBackground(BudgetSender sender, LuaScript script, String key, List<String> arguments) {
        roundTrips.increment();
        return script.run(
                        sender.connection,
                        new String[] {options.keyPrefix() + ":" + key},
                        arguments.toArray(String[]::new))
                .toCompletableFuture()
                .orTimeout(Math.max(BACKGROUND_TIMEOUT_MILLIS, options.timeout().toMillis()), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Tells whether the key was there. */
    CompletionStage<Boolean> delete(String key) {
        return guard(
                sender -> {
                    roundTrips.increment();
                    return CompletableFuture.completedFuture(key)
                            .thenCompose(sender.connection.commands()::del)
                            .thenApply(deleted -> deleted > 0);
                },
                () -> probe.noteFailure(key));
    }

    private <T> CompletionStage<T> guard(Function<BudgetSender, CompletableFuture<T>> call, Runnable noteKeys) {
        BudgetSender sender = breaker.sender();
        if (sender == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("Redis is unreachable"));
        }
        CompletableFuture<T> result = call.apply(sender);
        Timeout timeout = failAtTimeout(result);
        return result.whenComplete((value, failure) -> {
            timeout.cancel();
            if (failure == null) {
                breaker.succeeded();
            } else {
                failures.increment();
                noteKeys.run();
                breaker.failed(failure);
            }
        });
    }

    Timeout failAtTimeout(CompletableFuture<?> call) {
        return timer.newTimeout(
                due -> call.completeExceptionally(new TimeoutException()),
                options.timeout().toNanos(),
                TimeUnit.NANOSECONDS);
    }
}
