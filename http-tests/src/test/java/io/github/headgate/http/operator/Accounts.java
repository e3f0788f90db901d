package io.github.headgate.http.operator;

import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.http.Time;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** A directory whose customers a test changes. */
class Accounts {

    private static final Map<String, ConsumerProfile> BY_KEY = new ConcurrentHashMap<>();

    @Bean
    ConsumerDirectory directory() {
        return digest -> Mono.justOrEmpty(BY_KEY.get(digest));
    }

    /** Gives the header with the customer's key. What a gateway has cached of it expires. */
    static String[] signUp(String name, String plan, String group) {
        BY_KEY.put(
                Sha256.hex(name + "-key"),
                new ConsumerProfile(name, List.of(plan), null, null, Map.of(), 1, group, null));
        Time.pass(Duration.ofMinutes(2));
        return new String[] {"X-API-Key", name + "-key"};
    }

    static void revoke(String name) {
        BY_KEY.remove(Sha256.hex(name + "-key"));
        Time.pass(Duration.ofMinutes(2));
    }
}
