package io.github.headgate.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.core.rate.StoreUnderTest;
import io.github.headgate.core.rate.Terms;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** An engine on a real Redis, with leases off, and with a script whose clock moves only when told. */
final class ClockedRedis implements StoreUnderTest, AutoCloseable {
    /** Takes the time from a key, and keeps the expiry, which follows the real clock, from striking. */
    private static final String PRELUDE = """
        local real = redis
        local redis = {pcall = real.pcall, call = function(command, key, value, ...)
          if command == 'TIME' then
            local micros = tonumber(real.call('GET', 'clock') or 0)
            return {1800000000 + math.floor(micros / 1e6), micros % 1e6}
          elseif command == 'SET' then
            return real.call('SET', key, value)
          end
          return real.call(command, key)
        end}
        """;

    private final LettuceConnectionFactory factory;
    private final RedisConnection commands;
    private final RedisStore store;
    private final ManualTicker ticker = new ManualTicker();
    private RateLimitEngine engine;

    ClockedRedis(RedisServer server) {
        factory = Stores.connectionTo(server);
        commands = factory.getConnection();
        store = Stores.opened(new RedisStore(() -> factory, script(), Duration.ZERO, Duration.ofMillis(250)));
    }

    /** The budget script, with the time in microseconds taken from the key {@code clock}. */
    static LuaScript script() {
        return LuaScript.of(PRELUDE + LuaScript.load("budget.lua").text());
    }

    ClockedRedis emptied() {
        commands.serverCommands().flushAll();
        engine = null;
        return this;
    }

    @Override
    public void load(Policy... policies) {
        engine = Stores.engine(store, ticker, engine, policies);
    }

    @Override
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        return engine.evaluateShared(policies, caller, terms)
                .toCompletableFuture()
                .join();
    }

    @Override
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        return engine.peek(policies, caller, terms);
    }

    @Override
    public void charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        engine.charge(policies, caller, terms, receipt);
        // Nobody waits for a charge, but one connection answers in order.
        Stores.awaitEarlierCalls(store);
    }

    @Override
    public void advance(Duration time) {
        ticker.advance(time);
        commands.stringCommands().incrBy("clock".getBytes(UTF_8), time.toNanos() / 1000);
    }

    @Override
    public void close() {
        store.close();
        commands.close();
        factory.destroy();
    }
}
