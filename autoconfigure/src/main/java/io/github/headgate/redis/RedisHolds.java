package io.github.headgate.redis;

import io.github.headgate.core.internal.hold.SharedHolds;
import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** What the instances hold for each key, in Redis. */
record RedisHolds(GuardedCalls calls, FleetHeartbeat fleet, LuaScript script, String instance) implements SharedHolds {

    private static final String FORMAT = "holds-v1";

    RedisHolds(GuardedCalls calls, FleetHeartbeat fleet) {
        this(calls, fleet, LuaScript.load("holds.lua"), UUID.randomUUID().toString());
    }

    @Override
    public CompletionStage<Answer> write(String key, long own, long wanted, long limit) {
        String[] keys = {calls.options().keyPrefix() + ":" + FORMAT + ":" + key};
        String[] arguments = {
            instance, Long.toString(LIFE.toMillis()), Long.toString(own), Long.toString(wanted), Long.toString(limit)
        };
        return calls.run(script, keys, arguments)
                .thenApply(reply -> new Answer(Long.parseLong(reply.get(0)), Long.parseLong(reply.get(1))));
    }

    @Override
    public boolean isReachable() {
        return calls.breaker.sender() != null;
    }

    @Override
    public RedisOptions.OnFailure onFailure() {
        return calls.options().onFailure();
    }

    @Override
    public int instances() {
        return fleet.instances();
    }

    @Override
    public Runnable schedule(Runnable task, Duration delay) {
        try {
            return calls.timer.newTimeout(due -> task.run(), delay.toNanos(), TimeUnit.NANOSECONDS)::cancel;
        } catch (IllegalStateException stopped) {
            return () -> {}; // The gateway is stopping, and what it holds expires by itself.
        }
    }
}
