package io.github.headgate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void theSixthHelloIsRefusedAndAFailingUpstreamLowersTheFactor() {
        try (Demo demo = Demo.start()) {
            assertThat(Stream.generate(() -> demo.get("/hello").statusCode()).limit(6))
                    .containsExactly(200, 200, 200, 200, 200, 429);

            demo.control("/upstream/failing");
            await().atMost(Duration.ofSeconds(30))
                    .until(() ->
                            demo.get("/actuator/headgate/orders-guard").body().contains("\"factor\":0.1,"));
        }
    }
}
