package io.github.headgate.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MonitoringTest {
    @Test
    void theDashboardAndTheAlertsUseOnlyMetersThatPrometheusGets() throws IOException {
        try (RedisServer redis = new RedisServer();
                Demo demo = Demo.start(
                        "demo.traffic=off",
                        "headgate.store=redis",
                        "headgate.usage.events.url=http://127.0.0.1:" + redis.port(),
                        "headgate.usage.events.every=1d",
                        "spring.data.redis.port=" + redis.port())) {
            assertThat(demo.get("/orders/1", "X-API-Key", "demo-key").statusCode())
                    .isEqualTo(200);
            String scrape = demo.get("/actuator/prometheus").body();

            for (String file : List.of("grafana.json", "alerts.yml")) {
                assertThat(meters(Files.readString(Path.of("../docs/monitoring", file))))
                        .as(file)
                        .isNotEmpty()
                        .isSubsetOf(meters(scrape));
            }
            assertThat(scrape.lines().filter(line -> line.startsWith("# HELP headgate_")))
                    .hasSizeGreaterThan(30)
                    .allMatch(line -> line.matches("# HELP \\w+ \\w.{10,}"));
            assertThat(scrape)
                    .contains("headgate_requests_total{outcome=\"allowed\",policy=\"gold-plan\"} 1.0")
                    .doesNotContain("demo-key");
        }
    }

    private static Set<String> meters(String text) {
        return Pattern.compile("headgate_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }
}
