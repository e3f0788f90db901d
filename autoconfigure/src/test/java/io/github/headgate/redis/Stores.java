package io.github.headgate.redis;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Sha256;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Short ways to a store, and to an engine on it. */
final class Stores {
    private static final RedisOptions PATIENT =
            new RedisOptions("headgate", Duration.ofSeconds(5), RedisOptions.OnFailure.DENY);

    private Stores() {}

    static LettuceConnectionFactory connectionTo(RedisServer server) {
        return started(new LettuceConnectionFactory("127.0.0.1", server.port()));
    }

    static LettuceConnectionFactory connectionTo(RedisCluster cluster) {
        return started(new LettuceConnectionFactory(new RedisClusterConfiguration(
                cluster.nodes().stream().map(RedisServer::address).toList())));
    }

    static LettuceConnectionFactory started(LettuceConnectionFactory factory) {
        factory.afterPropertiesSet();
        return factory;
    }

    static RedisStore opened(RedisStore store) {
        store.open(PATIENT, new RemoteStore.Listener() {
            @Override
            public void onBackoff(String policy, String service, Duration wait) {}

            @Override
            public void onReset(String policy) {}

            @Override
            public void onRecovery() {}
        });
        return store;
    }

    /** Where a caller's budget lies, under the first rule by address of the policy {@code p}. */
    static String keyOf(Caller caller) {
        String address = caller.address();
        return "headgate:v1:p:" + Sha256.hex("[ip];;0").substring(0, 12) + ":{"
                + Sha256.hex("a" + address.length() + ":" + address) + "}";
    }

    /** One connection answers in order. */
    static void awaitEarlierCalls(RedisStore store) {
        RateRule any = RateRule.of(List.of(), new Window(1, Duration.ofSeconds(1)));
        store.adjust(List.of(new RemoteStore.Claim("unused", any, 0, 0, false)))
                .toCompletableFuture()
                .join();
    }

    /** Moves every rule to the store. */
    static RateLimitEngine engine(RedisStore store, Ticker ticker, RateLimitEngine previous, Policy... policies) {
        return RateLimitEngine.compile(
                PolicySet.of(Stream.of(policies).map(Stores::shared).toArray(Policy[]::new)), ticker, store, previous);
    }

    private static Policy shared(Policy local) {
        Policy shared = Policy.of(
                local.name(),
                local.rateLimits().stream()
                        .map(rule ->
                                new RateRule(rule.selectors(), rule.windows(), rule.cost(), rule.charge(), Store.REDIS))
                        .toArray(RateRule[]::new));
        return local.dryRun() ? shared.asDryRun() : shared;
    }
}
