package io.github.headgate.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.rate.StoreUnderTest;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A store on a real Redis, with leases off, and with a script whose clock moves only when told. */
final class ClockedRedis implements StoreUnderTest, AutoCloseable {
    /** Takes the time from a key, and keeps the expiry, which follows the real clock, from striking. */
    private static final String PRELUDE = """
        local real = redis
        local redis = {pcall = real.pcall, acl_check_cmd = real.acl_check_cmd, error_reply = real.error_reply}
        function redis.call(command, key, ...)
          if command == 'TIME' then
            local micros = tonumber(real.call('GET', 'clock') or 0)
            return {1800000000 + math.floor(micros / 1e6), micros % 1e6}
          elseif command == 'SET' then
            return real.call('SET', key, (...))
          end
          return real.call(command, key, ...)
        end
        """;

    private final LettuceConnectionFactory factory;
    private final RedisConnection commands;
    private final RedisStore store;
    private ManualTicker ticker;

    ClockedRedis(RedisServer server) {
        factory = Stores.connectionTo(server);
        commands = factory.getConnection();
        store = Stores.opened(new RedisStore(() -> factory, script(), Duration.ZERO, Duration.ofMillis(250)));
    }

    /** The script, with the time in microseconds taken from the key {@code clock}. */
    static LuaScript script() {
        return LuaScript.of(PRELUDE + LuaScript.load("exchange.lua").text());
    }

    ClockedRedis emptied() {
        catchUp();
        // Without its journal, the store would take this for a loss, and begin an outage.
        commands.keyCommands().keys("*".getBytes(UTF_8)).stream()
                .filter(key -> !new String(key, UTF_8).contains(":journal:"))
                .forEach(commands.keyCommands()::del);
        ticker = new ManualTicker();
        return this;
    }

    /** From now on it is called slot by slot, as a cluster is. */
    ClockedRedis sharded() {
        store.link.breaker.connection().markSharded();
        return this;
    }

    @Override
    public ManualTicker ticker() {
        return ticker;
    }

    @Override
    public SharedStore store() {
        return store;
    }

    @Override
    public void catchUp() {
        store.sender.drain(store.sender::isIdle, Instance.PATIENT);
    }

    @Override
    public void advance(Duration time) {
        catchUp();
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
