package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.http.Reply;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same limits in Redis, through three instances. */
@Tag("slow")
class FleetWaitingTest extends WaitingTest {

    @Override
    boolean onRedis() {
        return true;
    }

    @Test
    void placesOutlastARestartOfRedisAndComeBackWhenTheirInstanceDies() {
        policy("in-flight: [{selectors: [ip], limit: 2}]");
        Reply granted = gateway().get("/x");
        CompletableFuture<Reply> running = begin(CHAT, stream(40, 9), "X-Mode", "hold");
        MODEL.awaitHeld(1);
        String key = REDIS.get().cli("KEYS", "headgate:holds-v1:in-flight:" + name + ":*");
        String own = REDIS.get().cli("GET", key).replaceAll(" \\d+;", "");

        REDIS.get().cli("DEL", key);
        await().until(() -> REDIS.get().cli("GET", key).startsWith(own));
        // What an instance that has just died leaves behind.
        REDIS.get()
                .cli("APPEND", key, "dead 1 " + (System.currentTimeMillis() + Operation.OnHold.LIFE.toMillis()) + ";");

        assertThat(List.of(granted.status(), gateway().get("/x").status())).containsExactly(200, 429);
        await().atMost(Duration.ofSeconds(10)).until(() -> gateway().get("/x").status() == 200);
        assertThat(running).isNotDone();
    }
}
