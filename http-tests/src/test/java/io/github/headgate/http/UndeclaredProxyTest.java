package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.testing.Nginx;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The README's two lines behind a proxy that start-up cannot know of. */
class UndeclaredProxyTest extends SharedGateway {

    private static final String TWO_LINES = "headgate:\n  limit: 100/1m\n  guard: true\n";

    private static double alerts() {
        return GATEWAY.context
                .getBean(MeterRegistry.class)
                .get("headgate.proxy.refused")
                .functionCounter()
                .count();
    }

    private static String dashboard() {
        return GATEWAY.endpoint("/reports/dashboard").body();
    }

    private static long refusedOfFiftyClients(Nginx proxy) throws IOException {
        int port = Integer.parseInt(proxy.uri().replaceFirst(".*:", ""));
        List<Integer> statuses = new ArrayList<>();
        for (int i = 0; i < 250; i++) {
            statuses.add(Raw.get(port, "127.0.1." + (1 + i % 50), "/live/x"));
        }
        return statuses.stream().filter(status -> status != 200).count();
    }

    @Test
    void theFirstRefusalIsReportedAndOneWordEndsIt() throws IOException {
        try (Logs logs = new Logs();
                Nginx proxy = Nginx.start("location / { proxy_pass http://127.0.0.1:" + GATEWAY.port
                        + "; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; }")) {
            GATEWAY.run(TWO_LINES);
            double before = alerts();

            assertThat(refusedOfFiftyClients(proxy)).isEqualTo(150);
            assertThat(alerts() - before).isEqualTo(150);
            logs.awaitLine("headgate.client.trusted-proxies");
            await().untilAsserted(() ->
                    assertThat(dashboard()).contains("Requests from 127.0.0.1 carry forwarded headers", "CRITICAL"));

            GATEWAY.reloadHeadgate(TWO_LINES + "  client.trusted-proxies: private");

            assertThat(refusedOfFiftyClients(proxy)).isZero();
            await().untilAsserted(() -> assertThat(dashboard()).doesNotContain("forwarded headers"));
        }
    }

    @Test
    void onlyARefusalByTheAddressOfAPossibleProxyIsReported() {
        assertThat(reported(limit("ip", 1), "client.trusted-proxies: 10.0.0.0/8"))
                .isOne();
        assertThat(reported(limit("ip", 1), "client.trusted-proxies: none")).isZero();
        assertThat(reported(limit("ip", 1), "client.trusted-proxies: private")).isZero();
        assertThat(reported(limit("route", 1), "")).isZero();
        assertThat(reported(limit("consumer", 1), "consumers.acme.api-keys: [k]"))
                .isZero();
        assertThat(reported(limit("consumer", 1), "")).isOne();
    }

    private static double reported(String limit, String more) {
        policy(limit, more);
        double before = alerts();
        assertThat(GATEWAY.statuses(2, "/a", "X-Forwarded-For", "192.0.2.1", "X-API-Key", "k"))
                .containsExactly(200, 429);
        return alerts() - before;
    }
}
