package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.testing.Browser;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page on instances that share a Redis. */
@Tag("slow")
class FleetPageTest {

    @Test
    void thePageShowsTheFleetAnOverrideFromAnotherInstanceAndAnOutage() throws IOException {
        try (Dashboard page = new Dashboard(Browser.open());
                RedisServer redis = new RedisServer();
                Gateway one = OperatorGateways.onRedis(redis, policy(limit("ip", 2, "1h")));
                Gateway other = OperatorGateways.onRedis(redis, policy(limit("ip", 2, "1h")))) {
            page.browser().emulate(1366, 1500, "light");
            page.open(one);
            page.awaitText(
                    "#fleet",
                    "All 2 instances run the same configuration",
                    ":" + one.port + " (this one)",
                    ":" + other.port);
            page.press("policy-actions", "Pin the factor");
            page.type(Keys.TAB, Keys.TAB, "a slow database", Keys.ENTER);
            page.confirm("on all 2 instances", "pinned");

            page.open(other);
            page.awaitText("#overrides", "pin × 0.5", "a slow database", "the fleet");
            page.awaitText("#changes", "on another instance");
            one.statuses(7, "/a");
            other.statuses(4, "/a");
            one.reloadHeadgate(policy(limit("ip", 3, "1h")));
            page.awaitText("#attention", "The instances do not all run the same configuration.");
            page.awaitText("#fleet tbody tr td:last-child", "11");
            page.browser().screenshot("fleet");
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> one.get("/a").status() == 429
                            && page.browser()
                                    .text("#attention")
                                    .matches("(?s).*Instance \\S+:" + one.port + " refuses \\d+% of its requests.*"));

            redis.kill();
            page.awaitText("#attention .finding", "Redis is unreachable, so this instance gives its own share");
            page.awaitText("#fleet", "Not known while Redis is unreachable");
            page.press("overrides", "End");
            page.confirm("on the others once Redis is back", "this instance only");
            redis.restart();
            page.awaitText("#changes", "Redis is back");
            await().atMost(Duration.ofSeconds(30)).until(() -> one.figure("factor") == 1);
        }
    }
}
