package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.logging.Notices;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.TomcatHttpHandlerAdapter;
import org.springframework.test.web.reactive.server.WebTestClient;

/** Limits hold where Reactor Netty is not the server. */
class OtherServersTest {

    private static ConfigurableApplicationContext gateway;

    @BeforeAll
    static void start() {
        gateway = TestGateways.start("""
                server.forward-headers-strategy: framework
                spring.cloud.gateway.server.webflux.routes:
                  - {id: a, uri: "no://op", predicates: ["Path=/a/**"], filters: [SetStatus=204]}
                headgate:
                  client.trusted-proxies: none
                  global-policies: [p]
                  policies.p:
                    rate-limits: [{selectors: [ip, "header:X-Test"], windows: [{requests: 2, per: 1h}]}]
                    concurrency: {algorithm: fixed}
                """);
    }

    @AfterAll
    static void stop() {
        assertThat(gateway.getBean(Notices.class).faults()).isZero();
        gateway.close();
    }

    @ParameterizedTest
    @CsvSource({"/a, 204", "/missing, 404"})
    void withAWebTestClientBoundToTheContext(String path, int status) {
        WebTestClient client = WebTestClient.bindToApplicationContext(gateway).build();

        for (int expected : List.of(status, status, 429)) {
            client.post()
                    .uri(path)
                    .header("X-Test", path)
                    .bodyValue("body")
                    .exchange()
                    .expectStatus()
                    .isEqualTo(expected);
        }
    }

    @Test
    void i1OnTomcatWhereAForwardedHeaderStillCannotPickTheAddress() throws Exception {
        Tomcat tomcat = TestGateways.tomcat(new TomcatHttpHandlerAdapter(gateway.getBean(HttpHandler.class)));
        try {
            List<String> statuses = new ArrayList<>();
            for (String from : List.of("127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.2")) {
                String forged = "X-Forwarded-For: 192.0.2." + statuses.size();
                statuses.add(TestGateways.exchange(
                                tomcat.getConnector().getLocalPort(), from, "/a", forged, "X-Test: tomcat")
                        .substring(9, 12));
            }

            assertThat(statuses).containsExactly("204", "204", "429", "204");
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
